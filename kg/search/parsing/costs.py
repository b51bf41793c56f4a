"""What each piece adds to the cost of a reading. `data/fr/search.toml` gives the figures and explains them."""

from extractors.text.wordlists import data_table


class _Costs:
    def __getattr__(self, name: str) -> float:
        return float(data_table("search")["costs"][name])


COST = _Costs()
