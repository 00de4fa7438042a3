# reprise's settings. The folder of this file is the project's root.
# Every key is optional. To use one that is commented out, remove the "# " from its lines.

# Tell repeats of a request apart by their order and their body.
# Without this, the first recorded answer to a method and URL always wins.
replay:
  match: [sequence, body]
  # ignoreQuery: [timestamp]
  # ignoreFields: [requestId]

# Defaults for the flags of "reprise run". This env beats a flow's own.
# run:
#   env: local
#   report: junit
#   jobs: 4

# How requests are sent.
# http:
#   cookies: true
#   followRedirects: true

# The only hosts that requests may reach.
# guard:
#   allowedHosts: [localhost, "*.staging.example.com"]

# Secrets to mask besides env values and the credentials that reprise recognises.
# mask:
#   fields: [ssn]
#   headers: [X-Tenant]
