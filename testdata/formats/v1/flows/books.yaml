name: books
vars: {page: 1}
http: {auth: none, cookies: false, followRedirects: false}
replay: {match: [exact]}
steps:
  - name: list
    request: {method: GET, url: "{{env.API}}/books?page={{page}}"}
    assert: {snapshot: true}
    capture: {page: $.next}
    repeat: {while: page != nil, max: 5}
    emit:
      type: Book
      each: $.data[*]
      fields:
        title: $.title
        price: {expr: item.cents / 100}
        tags: $.tags
