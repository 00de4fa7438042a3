name: orders
steps:
  - name: list
    request: {method: GET, url: "https://shop.test/orders?key={{env.SHOP_KEY}}"}
    capture: {id: "$[0].id"}
    assert: {status: 200}
  - name: pay
    request: {method: POST, url: "https://shop.test/orders/{{id}}/pay"}
    assert: {status: 201}
