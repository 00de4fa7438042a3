# Paging with repeat, expressions, and GraphQL.
name: catalog
tags: [smoke]
vars: { page: 1, ids: [] }
steps:
  - name: list
    request:
      method: GET
      url: "{{shop}}/products"
      query: { page: "{{page}}" }
    assert:
      status: 200
      expr:
        - len(body.items) <= 2
        - all(body.items, .cents > 0)
    capture: # each round sees what the round before it captured
      page: $.next
      ids: { expr: "concat(ids, map(body.items, .id))" }
    repeat: { while: page != nil, max: 10 }

  - name: look one up
    request:
      url: "{{shop}}/graphql"
      graphql:
        query: "query ($id: Int!) { product(id: $id) { name cents } }"
        variables: { id: "{{= ids[4] }}" } # with "=", a number stays a number
    assert:
      body:
        - { path: $.errors, exists: false }
        - { path: $.data.product, equals: { name: Tray, cents: 2500 } }
