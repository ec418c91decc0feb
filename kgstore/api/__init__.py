"""The Python API. Each verb is a function in a module of this package; `KGStore` gathers them as methods."""

from kgstore.api import browsing, changing, files, history, induction, reading, server
from kgstore.api import corpus as documents
from kgstore.api.session import Session


class KGStore(Session):
    """A connection to a store: the private server under `home`, or the Neo4j at `uri`.

    Arguments that are left out come from KGSTORE_URI, NEO4J_USERNAME, NEO4J_PASSWORD, NEO4J_DATABASE, KGSTORE_HOME and
    KGSTORE_AUTHOR.
    """

    induce = induction.induce
    score = induction.score
    explain = induction.explain

    corpus_add = documents.corpus_add
    corpus_list = documents.corpus_list
    corpus_terms = documents.corpus_terms
    corpus_induce = documents.corpus_induce
    corpus_remove = documents.corpus_remove
    corpus = documents.corpus
    link = documents.link

    import_ = files.import_
    export = files.export
    to_rdflib = files.to_rdflib
    check = files.check

    list = reading.list_
    show = reading.show
    concept = reading.concept
    stats = reading.stats
    eval = reading.eval_
    query = reading.query

    at = browsing.at
    suggest = browsing.suggest
    populate = browsing.populate
    corpus_of = browsing.corpus_of
    held_corpus = browsing.held_corpus

    revision = history.revision
    log = history.log
    blame = history.blame
    tag = history.tag
    branch = history.branch
    checkout = history.checkout
    delete = history.delete

    edit = changing.edit
    diff = changing.diff
    diff_report = changing.diff_report
    apply = changing.apply
    merge = changing.merge
    revert = changing.revert
    review = changing.review
    decide = changing.decide

    db_status = server.db_status
    db_start = server.db_start
    db_stop = server.db_stop
    db_password = server.db_password
    db_backup = server.db_backup
    db_restore = server.db_restore
    db_verify = server.db_verify


connect = KGStore
