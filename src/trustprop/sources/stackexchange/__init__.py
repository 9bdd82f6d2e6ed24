"""Stack Exchange dumps, and their download from the Internet Archive."""

STACK_EXCHANGE = "stackexchange"
