"""The command line, report, plots, and bridges to other libraries."""
