# Create, change, read and delete, as the admin.
name: products
x-auth: &auth { bearer: { token: "{{token}}" } }
steps:
  - name: log in
    call: ../shared/login.yaml
    with: { username: "{{admin}}", password: "{{env.SHOP_ADMIN_PASSWORD}}" }

  - name: create
    request: { method: POST, url: "{{shop}}/products", auth: *auth, body: { name: Cosy, cents: 900 } }
    assert:
      status: 201
      bodySchema: { type: object, required: [id, name, cents] }
    capture: { product: $.id }

  - name: refuse a bad price
    forEach: [0, -5]
    request: { method: PATCH, url: "{{shop}}/products/{{product}}", auth: *auth, body: { cents: "{{= item }}" } }
    assert: { status: 422 }

  - name: lower the price
    request: { method: PATCH, url: "{{shop}}/products/{{product}}", auth: *auth, body: { cents: 750 } }
    assert: { status: 2xx }

  - name: read
    request: { method: GET, url: "{{shop}}/products/{{product}}" }
    assert:
      body: [{ path: $.cents, equals: 750 }]

  - name: delete
    always: true
    request: { method: DELETE, url: "{{shop}}/products/{{product}}", auth: *auth }
    assert: { status: 204 }

  - name: gone # the same request as "read": replay tells them apart by sequence
    request: { method: GET, url: "{{shop}}/products/{{product}}" }
    assert: { status: 404 }
