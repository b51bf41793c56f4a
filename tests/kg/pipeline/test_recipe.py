from pathlib import Path

import pytest

from kg import InputError
from kg.pipeline.recipe import Recipe


def test_areas_and_activities_add_up():
    recipe = Recipe().extended(Recipe(communes=("Barsac",), naf=("43",))).extended(Recipe(epcis=("1",), naf=("10",)))
    assert (recipe.communes, recipe.epcis, recipe.naf, recipe.live) == (("Barsac",), ("1",), ("43", "10"), True)


def test_a_first_filter_does_not_shrink_what_was_built_without_one(caplog):
    recipe = Recipe(registry=(Path("a.csv"),)).extended(Recipe(communes=("Barsac",), naf=("43",)))
    assert not recipe.communes and not recipe.naf and not recipe.live
    assert "--replace" in caplog.text


def test_a_file_given_again_comes_last_and_choices_are_remembered():
    a, b = Path("a.csv"), Path("b.csv")
    recipe = Recipe(registry=(a, b), lexicon=False).extended(Recipe(registry=(a,)))
    assert (recipe.registry, recipe.lexicon) == ((b, a), False)


def test_files_inside_the_workspace_follow_it(tmp_path):
    Recipe(registry=(tmp_path / "old" / "in.csv", tmp_path / "out.csv")).save(tmp_path / "old" / "recipe.json")
    (tmp_path / "old").rename(tmp_path / "new")
    assert Recipe.load(tmp_path / "new" / "recipe.json").registry == (tmp_path / "new" / "in.csv", tmp_path / "out.csv")


@pytest.mark.parametrize(
    "recipe, cause", [(Recipe(), "Nothing to build"), (Recipe(registry=(Path("gone.csv"),)), "gone")]
)
def test_a_recipe_that_cannot_be_built_says_why(recipe, cause):
    with pytest.raises(InputError, match=cause):
        recipe.check()
