"""Fresh cases: for each public case, one that tests the same skill with other values and other wording."""

VERSION = "1"
VERSIONS = ("1",)
