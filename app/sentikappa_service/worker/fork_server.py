"""Imported by the process from which jobs are forked, and by no other."""

from sentikappa_service.worker import socket_folder

socket_folder.remove_at_exit()
