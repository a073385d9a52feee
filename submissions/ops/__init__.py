"""The operator's tasks: deploying a Space and copying a store."""
