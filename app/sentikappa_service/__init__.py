"""The service and the command, on the library `sentikappa`."""
