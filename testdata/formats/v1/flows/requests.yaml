name: requests
description: Every way to send, and every way to store an answer.
tags: [http]
env: staging
x-echo: &echo {method: POST, url: "{{base}}/echo"}
vars:
  run: "{{newUuid}}"
  count: 2
steps:
  - name: log in
    call: ../shared/login.yaml
    with: {username: bob}
  - name: ping
    use: ../shared/ping.yaml
  - name: drawn
    request:
      <<: *echo
      query: {zip: "{{zip}}", region: "{{env.REGION}}", who: "{{who}}", cachebust: "1"}
      headers: {Accept: application/json, X-Tenant: tenant-55aa91c3}
      auth: {bearer: {token: "{{token}}"}}
      timeoutMs: 5000
      body:
        run: "{{run}}"
        id: "{{newUuid}}"
        date: "{{newDate}}"
        stamp: "{{newTimestamp}}"
        now: "{{ unix(now()) }}"
        die: "{{= randomInt(1, 1000000) }}"
        share: "{{= random() }}"
        count: "{{= count + 1 }}"
        sentAt: first
    assert:
      expr: body.run == run && body.count == 3
  - name: found by search
    request:
      method: POST
      url: "{{base}}/hooks/T0K3N55aa91"
      body: {iban: DE89370400440532013000}
      auth: {basic: {username: bob, password: "{{env.PASSWORD}}"}}
    assert: {status: 201}
  - name: form
    request: {<<: *echo, form: {city: São Paulo, zip: 02134}}
    assert: {bodyText: {equals: city=S%C3%A3o+Paulo&zip=02134}}
  - name: graphql
    request:
      url: "{{base}}/echo"
      graphql:
        query: |
          query($id: ID) {
            order(id: $id) { total }
          }
        variables: {id: 7}
    assert: {body: [{path: $.variables.id, equals: 7}]}
  - name: multipart
    request:
      method: POST
      url: "{{base}}/upload"
      multipart:
        title: <mugs> & "cups"
        order: {file: files/order.json, contentType: application/json}
        logo: {file: files/logo.png, filename: mark.png}
    assert: {status: 201}
  - name: file
    request: {method: PUT, url: "{{base}}/upload", bodyFile: files/order.json}
    assert: {status: 201}
  - name: oauth2
    request:
      method: GET
      url: "{{base}}/order"
      auth:
        oauth2: {grant: client_credentials, tokenUrl: "{{base}}/token", clientId: shop, clientSecret: "{{env.PASSWORD}}", scope: read, audience: orders}
    assert:
      headers: [{name: Content-Type, contains: json}]
      body:
        - {path: $.id, equals: 1234567890123456789, type: integer}
        - {path: $.total, gt: 7, gte: 7.5, lt: 8, lte: 7.50}
        - {path: $.items, length: {min: 1, max: 2}}
        - {path: "$.items[0]", oneOf: [mug, cup], regex: ^m}
        - {path: $.gone, exists: false}
      bodySchema: ../schemas/order.json
      shape: {object: {id: number, total: number, at: string, items: {array: string}}}
      snapshot: {ignore: [$.at], include: [status, headers, body], headers: [content-type], name: whole}
    capture: {items: $.items, code: {status: true}, kind: {header: Content-Type}}
  - name: each
    forEach: items
    if: item != "cup" && code == 200
    request: {method: GET, url: "{{base}}/ping?item={{item}}&n={{index}}"}
  - name: retry
    request: {method: GET, url: "{{base}}/job"}
    retry: {count: 2, intervalMs: 1}
    assert: {body: [{path: $.state, equals: done}]}
  - name: redirect
    request: {method: GET, url: "{{base}}/old"}
    assert: {bodyText: {contains: pong}}
  - name: headers
    request: {method: GET, url: "{{base}}/headers"}
    assert:
      headers: [{name: Link, equals: "</a>, </b>"}]
      bodyText: {equals: café ***bold***}
    capture: {sid: {cookie: sid}}
  - name: binary
    request: {method: GET, url: "{{base}}/logo"}
    assert: {snapshot: true}
  - name: binary with a secret
    always: true
    continueOnError: true
    request: {method: GET, url: "{{base}}/dump"}
    assert: {status: 200, bodyText: {contains: key}, duration: {maxMs: 60000}}
