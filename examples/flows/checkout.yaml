# Place an order, poll a job with retry, and clean up whatever happens.
name: checkout
x-auth: &auth { bearer: { token: "{{token}}" } } # x- keys are a place for YAML anchors
steps:
  - name: log in
    call: ../shared/login.yaml
    with: { username: "{{customer}}", password: "{{env.SHOP_CUSTOMER_PASSWORD}}" }

  - name: order two mugs
    request: { method: POST, url: "{{shop}}/orders", auth: *auth, body: { product: 2, quantity: 2 } }
    assert:
      status: 201
      expr: body.cents == 1000 * body.quantity
    capture: { order: $.id }

  - name: ship
    request: { method: POST, url: "{{shop}}/orders/{{order}}/ship", auth: *auth }
    assert: { status: 202 }
    capture: { job: $.id }

  - name: wait for the job # it answers queued, running, done
    request: { method: GET, url: "{{shop}}/jobs/{{job}}", auth: *auth }
    retry: { count: 5, intervalMs: 50 }
    assert:
      body: [{ path: $.state, equals: done }]

  - name: too late to change
    request: { method: PATCH, url: "{{shop}}/orders/{{order}}", auth: *auth, body: { quantity: 3 } }
    assert: { status: 409 }

  - name: remove the order
    always: true
    request: { method: DELETE, url: "{{shop}}/orders/{{order}}", auth: *auth }
    assert: { status: 204 }
