name: books
description: Page through a JSON API, and emit a record for each book.
vars: {page: 1, genre: all}
steps:
  - name: list
    request:
      method: GET
      url: "{{env.BOOKS_URL}}/api/books"
      query: {page: "{{page}}", genre: "{{genre}}"}
      headers: {X-Api-Key: "{{env.BOOKS_KEY}}"}
    assert:
      status: 200
    capture:
      page: $.next
    repeat: {while: page != nil, max: 20}
    emit:
      type: Book
      each: $.data[*]
      fields:
        title: $.title
        author: $.author.name
        price: {expr: item.cents / 100}
