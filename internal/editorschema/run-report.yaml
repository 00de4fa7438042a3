$schema: https://json-schema.org/draft/2020-12/schema
title: reprise run report
description: What reprise run --json prints. Later releases may add fields.
type: object
required: [version, status, runId, startedAt, durationMs, summary, flows]
properties:
  version: { const: 2, description: The version of this format. }
  status: { enum: [passed, failed, error], description: "The worst status of any step, or failed if OpenAPI coverage is below its minimum." }
  runId: &runId { type: string, description: The run's UUID. }
  startedAt: &startedAt { type: string, description: "When it began, in UTC." }
  durationMs: &durationMs { type: integer, minimum: 0, description: How long it took. }
  summary:
    description: The run's totals.
    type: object
    required: [flows, steps, passed, failed, error, skipped, notChecked]
    properties:
      flows: { type: integer, description: Flow executions. }
      steps: { type: integer, description: All steps. }
      passed: { type: integer, description: Steps that passed. }
      failed: { type: integer, description: Steps with a false assertion. }
      error: { type: integer, description: Steps that could not run. }
      skipped: { type: integer, description: Steps that were skipped. }
      notChecked: { type: integer, description: Checks that could not be made. }
  flows: { type: array, items: { $ref: "#/$defs/flow" }, description: "The flow executions, in input order." }
  warnings: { $ref: "#/$defs/lines", description: What deserves attention but fails nothing. }
  notRun: { $ref: "#/$defs/lines", description: Flow files that a replay left out because they were never recorded. }
  interrupted: { type: boolean, description: The run was stopped by a signal. }
  openapi:
    description: How much of its OpenAPI specs the run exercised. Absent if it had none.
    type: object
    required: [coverage, minimum, belowMinimum, operations, responses, missed]
    properties:
      coverage: { type: number, description: "The percentage of operations that got an answer, rounded down to two decimals." }
      minimum: { type: number, description: "What --openapi-coverage-min asked for, or 0." }
      belowMinimum: { type: boolean, description: The run failed for its coverage. }
      operations: { $ref: "#/$defs/count", description: The operations of all specs. }
      responses: { $ref: "#/$defs/count", description: The statuses that they document. }
      missed:
        description: "Each operation that was never called, or that never gave one of its documented statuses."
        type: array
        items:
          type: object
          required: [spec, method, path, called]
          properties:
            spec: { type: string, description: The spec's file. }
            method: { type: string, description: "The method, in upper case." }
            path: { type: string, description: "The path, as the spec writes it." }
            operationId: { type: string, description: The operation's id. }
            called: { type: boolean, description: Whether it got any answer. }
            responses: { $ref: "#/$defs/lines", description: "The statuses that never came, such as 404, 5XX or default." }

$defs:
  lines: { type: array, items: { type: string } }
  count:
    type: object
    required: [covered, total]
    properties:
      covered: { type: integer, description: How many were exercised. }
      total: { type: integer, description: How many there are. }
  flow:
    type: object
    required: [name, file, status, durationMs, steps]
    properties:
      name: { type: string, description: The flow's name. }
      file: { type: string, description: "The flow's file, as it was named." }
      status: &status { enum: [passed, failed, error, skipped], description: How it ended. }
      durationMs: *durationMs
      steps: { type: array, items: { $ref: "#/$defs/step" }, description: "The steps, in order." }
      iteration: &iteration { type: integer, minimum: 1, description: "The row of the data file, from 1." }
  step:
    description: The fields from startedAt on are only in a step that did not pass.
    type: object
    required: [name, status, durationMs]
    properties:
      name: &step { type: string, description: The step's name. }
      status: *status
      durationMs: *durationMs
      historyRef:
        description: Where the step is in the history.
        type: object
        required: [date, runId, step]
        properties:
          date: { type: string, description: The day of the history file. }
          runId: *runId
          step: *step
          iteration: *iteration
      notChecked: { $ref: "#/$defs/checks", description: Checks that could not be made. They have no ok. }
      startedAt: *startedAt
      request:
        description: What was sent.
        type: object
        properties:
          method: { type: string, description: "The method, or WS." }
          url: { type: string, description: "The URL, masked." }
          headers: &headers { type: object, additionalProperties: { type: string }, description: "The headers, masked." }
          body: &body { type: string, description: "The body, masked and cut at 500 characters." }
      response:
        description: What was received.
        type: object
        properties:
          status: { type: integer, description: The status code. }
          headers: *headers
          body: *body
      events:
        description: The events of a stream.
        type: array
        items:
          type: object
          required: [data]
          properties:
            event: { type: string, description: The event's type. }
            id: { type: string, description: The event's id. }
            data: &data { type: string, description: "The data, masked and cut at 500 characters." }
      wsMessages:
        description: The messages that a WebSocket received.
        type: array
        items: { type: object, required: [data], properties: { data: *data } }
      assertions: { $ref: "#/$defs/checks", description: "The checks that were made, the true ones included." }
      error: { type: string, description: "Why the step could not run, or was skipped." }
      errorCode: { type: string, description: "A stable name for the error, such as cassette.miss." }
      redirects: { $ref: "#/$defs/lines", description: The URLs that were followed. }
      hint: { type: string, description: What would mend the failure. }
  checks:
    type: array
    items:
      type: object
      required: [kind, message]
      properties:
        ok: { type: boolean, description: Whether the check held. }
        kind: { type: string, description: "What was checked, such as body.equals." }
        expected: { description: The operand. }
        actual: { description: The value found; absent if there was none. }
        message: { type: string, description: The result in one line. }
        details: { $ref: "#/$defs/lines", description: "Differences, or the values of operands." }
