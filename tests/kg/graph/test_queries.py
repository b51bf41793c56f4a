from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import Literal, NamedNode, Quad, Store

from kg.graph.queries import app_query


@given(st.text() | st.sampled_from(['" } #', "\\", "\\u0022", "$limit", "'''"]))
def test_bound_text_stays_text(text):
    store, node = Store(), NamedNode("x:thing")
    store.extend([Quad(node, node, Literal(text)), Quad(NamedNode("x:other"), node, Literal(f"{text}!"))])
    assert [row["subject"] for row in store.query(app_query("incoming", thing=text, limit=5))] == [node]
