// Notes lines that are being written but belong to no revision yet, so that a crash leaves nothing for good.
CREATE (:KgStaging {id: $id, lines: $lines, started: datetime()})
