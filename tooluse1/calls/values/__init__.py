"""The normalisers behind `tooluse1.grade`. Each maps a value to what it means, or to None if it means nothing."""
