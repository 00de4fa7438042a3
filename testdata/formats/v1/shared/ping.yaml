name: ping
steps:
  - name: ping
    request: {method: GET, url: "<<base>>/ping"}
    assert: {status: [2xx, 304]}
