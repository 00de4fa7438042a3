name: kinds
env: staging
steps:
  - name: events
    request: {method: GET, url: "{{base}}/events"}
    sse: {maxEvents: 2, maxDurationMs: 5000}
    assert:
      eventCount: {equals: 2}
      events: [{index: 0, path: $.n, equals: 1}]
      expr: events[0].event == "tick" && events[0].id == "e1" && events[1].data == "two\nlines"
  - name: socket
    ws:
      url: "ws://{{env.ECHO_HOST}}/websocket/echo"
      headers: {X-Client: shop}
      send: [{say: hello}, plain]
      maxMessages: 2
      maxDurationMs: 5000
    assert:
      messageCount: {min: 2, max: 2}
      messages: [{index: 0, path: $.say, equals: hello}, {index: 1, equals: plain}]
  - name: tool
    mcp: {server: weather, tool: weather, arguments: {city: São Paulo, ticket: tk-5c1d90b7}, timeoutMs: 20000}
    assert: {body: [{path: "$.content[0].text", equals: sunny in São Paulo}]}
  - name: error
    mcp: {server: weather, method: prompts/get, params: {name: none, z: [1.0, 1e3, "<\u2028>"], a: null}}
    assert: {status: 500}
  - name: visit
    visit: {url: "{{base}}/shelf", waitFor: li, click: {css: "#more", max: 2}, scroll: 1, timeoutMs: 60000}
    assert:
      body: [{css: li, equals: Emma}]
      expr: map(matched("/books"), [.method, .status, .body.data[0].title]) == [["GET", 200, "Emma"]]
