# This file makes the folder a project of its own, with its own _fixtures and _snapshots.
guard:
  allowedHosts: [127.0.0.1]
