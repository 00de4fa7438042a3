name: shelf
description: Open a page that a script fills, click until it is all there, and read both the page and its fetches.
steps:
  - name: open
    visit:
      url: "{{env.BOOKS_URL}}/shelf"
      waitFor: li.book
      click: {css: "#more", max: 10}
    assert:
      status: 200
      body:
        - {css: h1, equals: The shelf}
      expr: all(matched("/shelf.json"), .status == 200)
    emit:
      - type: Book
        each: {css: li.book}
        fields:
          title: {css: a}
          link: {css: a, attr: href}
          genre: {attr: data-genre}
      - type: Page
        each: {expr: 'matched("/shelf.json")'}
        fields:
          url: $.url
          books: {expr: len(item.body.data)}
