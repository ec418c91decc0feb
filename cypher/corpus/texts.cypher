// The text of some documents.
UNWIND $ids AS id
MATCH (document:KgDocument {corpus: $corpus, id: id})
RETURN id, document.title AS title, coalesce(document.text, '') AS text
