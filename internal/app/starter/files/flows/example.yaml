# yaml-language-server: $schema=../flow.schema.json
#
# Replay this flow, with no server and no token:
#   reprise run --replay cassettes
#
# To record it again, start go-httpbin, and then run the flow from another terminal:
#   go run github.com/mccutchen/go-httpbin/v2/cmd/go-httpbin@v2.26.0 -host 127.0.0.1
#   API_TOKEN=my-secret-token reprise run flows/ --record cassettes --refresh
name: example
env: local # {{base}} and {{token}} come from environments/local.yaml
steps:
  # The cassette has ***env.API_TOKEN*** where the server echoes the token.
  - name: sign in
    request:
      method: GET
      url: "{{base}}/bearer"
      headers: { Authorization: "Bearer {{token}}" }
    assert:
      status: 200
      body:
        - { path: $.authenticated, equals: true }

  # A capture makes a variable for the steps that follow.
  - name: get an id
    request:
      method: GET
      url: "{{base}}/uuid"
    assert:
      status: 200
    capture:
      id: $.uuid

  # A body that is a map is sent as JSON. go-httpbin echoes it under "json".
  - name: place an order
    request:
      method: POST
      url: "{{base}}/anything/orders"
      body: { id: "{{id}}", item: tea, quantity: 2 }
    assert:
      status: 200
      body:
        - { path: $.json.id, equals: "{{id}}" }
        - { path: $.json.quantity, equals: 2 }
