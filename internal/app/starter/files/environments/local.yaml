# The variables of flows that say "env: local", or are run with --env local.
base: http://localhost:8080

# A secret comes from the process's environment. It is masked in all that
# reprise writes, and need not be set for a replay.
token: "{{env.API_TOKEN}}"
