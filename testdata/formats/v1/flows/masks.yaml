# A replay of this flow computes the fingerprints that its lines hold.
name: masks
env: staging
vars: {prefix: sess-, other: tok-}
steps:
  - name: JSON
    request: {method: GET, url: "{{base}}/session"}
    assert:
      bodyText: {contains: sess-77, regex: "sess-\\d"}
      body:
        - {path: $.user, contains: sess-77}
        - {path: "$.seen['sess-77c1d90b7e']", equals: 1}
        - {path: "$.list[?@.token == 'tok-11aa22bb33'].n", equals: [1]}
      expr:
        - text contains prefix && text contains other
        - text not contains "stacktrace"
    capture:
      session: $.user.session_id
      digits: {regex: 'sess-(\d+)', group: 1}
      seen: "$.seen['sess-77c1d90b7e']"
      note: {path: $.note, secret: true}
  - name: markup
    request: {method: GET, url: "{{base}}/page"}
    assert:
      body:
        - {css: 'a[href*="sess-77"]', attr: title, equals: mine}
        - {css: 'a[href*="sess-77"]', equals: Home}
        - {xpath: 'count(//a[contains(@href, "sess-77")])', equals: 1}
    capture:
      title: {css: 'a[href*="sess-77"]', attr: title}
      label: {xpath: '//a[contains(@href, "sess-77")]'}
  - name: events
    request: {method: GET, url: "{{base}}/whispers"}
    sse: {}
    assert:
      events: [{index: 0, path: $, contains: sess-77}]
  - name: derived
    request:
      method: GET
      url: "{{base}}/ping"
      query:
        a: "{{ hmacSha256(env.PASSWORD, prefix + 'x') }}"
        b: "{{ sha256(session + prefix) }}"
        c: "{{digits}}"
        d: "{{seen}}"
        e: "{{note}}"
        f: "{{title}}"
        g: "{{label}}"
    assert: {status: 200}
