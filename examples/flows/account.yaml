# A shared login, a bearer token, and what a customer may not do.
name: account
tags: [smoke]
steps:
  - name: no token
    request: { method: GET, url: "{{shop}}/me" }
    assert: { status: 401 }

  - name: log in
    call: ../shared/login.yaml
    with: { username: "{{customer}}", password: "{{env.SHOP_CUSTOMER_PASSWORD}}" }

  - name: who am I
    request:
      method: GET
      url: "{{shop}}/me"
      headers: { Authorization: "Bearer {{token}}" }
    assert:
      status: 200
      body:
        - { path: $.name, equals: "{{customer}}" }
        - { path: $.roles, equals: [customer] }

  - name: only an admin deletes products
    request:
      method: DELETE
      url: "{{shop}}/products/1"
      headers: { Authorization: "Bearer {{token}}" }
    assert: { status: 403 }
