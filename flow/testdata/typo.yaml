name: orders
tags: [smoke]
steps:
  - name: list
    request: {method: GET, url: "https://shop.test/orders"}
    asert: {status: 200}
