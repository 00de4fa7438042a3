# Its lines hold the fingerprints of a recording with --openapi.
name: pets
steps:
  - {name: operation, request: {method: GET, url: "{{env.API}}/pets/{{env.PET}}"}}
  - {name: no operation, request: {method: GET, url: "{{env.OTHER}}/get"}}
  - {name: verdict, request: {method: GET, url: "{{env.API}}/session"}}
