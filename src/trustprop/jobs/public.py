"""The names that `import trustprop` offers."""

from trustprop.base.errors import InputError, NotFoundError, StoreError, TrustpropError, worded
from trustprop.base.notes import Note, SeedsNote, counted, spelt_date
from trustprop.base.progress import watch_progress
from trustprop.base.threads import limit_threads
from trustprop.evaluation.report import Report
from trustprop.jobs.attention.activity import activity
from trustprop.jobs.attention.alerts import alerts
from trustprop.jobs.attention.route import route
from trustprop.jobs.community import Community
from trustprop.jobs.connections import connections
from trustprop.jobs.data.build import build
from trustprop.jobs.data.fetch import fetch
from trustprop.jobs.data.info import info
from trustprop.jobs.data.search import search
from trustprop.jobs.data.topics import shares, topics
from trustprop.jobs.data.update import update
from trustprop.jobs.details import around, backers, best_answers
from trustprop.jobs.formats import spelt, to_csv, to_json
from trustprop.jobs.load import load
from trustprop.jobs.people.experts import experts, rank, seeds
from trustprop.jobs.people.explain import explain
from trustprop.jobs.people.history import history
from trustprop.jobs.people.overview import overview, profile
from trustprop.jobs.people.weigh import weigh
from trustprop.jobs.plant_ring import plant_ring
from trustprop.jobs.ratings.fit import fit
from trustprop.jobs.ratings.predict import predict
from trustprop.jobs.run import Result, run, run_telling
from trustprop.jobs.study.evaluate import evaluate
from trustprop.jobs.study.export import export
from trustprop.papers.topic_trust.recipe import topic_sensitive
from trustprop.synthetic.community import generate_community
from trustprop.synthetic.dump import write_dump
from trustprop.synthetic.network import generate_ratings
from trustprop.synthetic.rings import Ring
from trustprop.trust.methods import method_names

__all__ = [
    "Community",
    "InputError",
    "NotFoundError",
    "Note",
    "Report",
    "Result",
    "Ring",
    "SeedsNote",
    "StoreError",
    "TrustpropError",
    "activity",
    "alerts",
    "around",
    "backers",
    "best_answers",
    "build",
    "connections",
    "counted",
    "evaluate",
    "experts",
    "explain",
    "export",
    "fetch",
    "fit",
    "generate_community",
    "generate_ratings",
    "history",
    "info",
    "limit_threads",
    "load",
    "method_names",
    "overview",
    "plant_ring",
    "predict",
    "profile",
    "rank",
    "route",
    "run",
    "run_telling",
    "search",
    "seeds",
    "shares",
    "spelt",
    "spelt_date",
    "to_csv",
    "to_json",
    "topic_sensitive",
    "topics",
    "update",
    "watch_progress",
    "weigh",
    "worded",
    "write_dump",
]
