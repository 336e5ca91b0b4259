import shutil

import numpy as np

from agent.base import config
from agent.profile.ontology.mapping import Ontology, is_clear_majority
from agent.profile.ontology.subjects import named, subjects, under
from agent.profile.topics.labels import AND, MAX_LENGTH, label_key
from agent.text import model
from agent.text.description import Describer
from agent.text.document import Document
from tests.support.titles import BIRDS, DJANGO, MAMMALS


def vectors(describer, titles):
    return np.stack([each.vector for each in describer.describe(Document(title=t) for t in titles)])


def test_the_subjects_form_a_tree_of_names_that_can_be_labels():
    names = [each.name for each in subjects()]
    assert len(set(map(label_key, names))) == len(names) > 300
    assert all(name == name.strip() and AND not in name for name in names)
    assert max(map(len, names)) <= MAX_LENGTH
    assert [each.name for each in named("Primates").lineage] == ["Animals", "Mammals", "Primates"]
    assert named("Plants") in under(None)


def test_pages_are_mapped_onto_the_narrowest_subject_that_covers_them(describer):
    def subject(titles):
        return Ontology.of(describer).covering(vectors(describer, titles))

    assert subject(["Gorilla", "Chimpanzee", "Howler monkey"]).name == "Primates"
    assert subject(MAMMALS).name == "Mammals"
    assert subject(MAMMALS + BIRDS).name == "Animals"
    assert subject(MAMMALS + DJANGO) is None


def test_a_subject_of_only_half_the_pages_gives_way_to_a_broader_one(describer):
    titles = ["Gorilla", "Chimpanzee", "Howler monkey", "Zebra", "Red fox", "Sperm whale"]
    assert Ontology.of(describer).covering(vectors(describer, titles)).name == "Mammals"


def test_the_fewer_the_pages_the_larger_the_share_that_is_a_clear_majority():
    def least(total):
        return next(count for count in range(total + 1) if is_clear_majority(count, total))

    assert [least(total) for total in (1, 2, 3, 4, 5, 10, 100)] == [1, 2, 3, 4, 4, 7, 56]


def test_a_recipe_is_foreign_to_a_topic_on_music(describer):
    pages = vectors(
        describer,
        ["Plum jam recipe: measure the sugar and boil the fruit", "Writing triplets in a score"],
    )
    topic = vectors(describer, ["Music notation: measures, bars and beams"])
    assert Ontology.of(describer).foreign(pages, topic).tolist() == [[True], [False]]


def test_without_a_model_no_page_is_on_any_subject(tmp_path):
    describer = Describer(config.Profile(model=str(tmp_path)))
    ontology, pages = Ontology.of(describer), vectors(describer, BIRDS)
    assert ontology.covering(pages) is None
    assert not ontology.foreign(pages, pages).any()


def test_vectors_are_kept_beside_the_model_and_made_again_if_damaged(describer, tmp_path):
    files = model.locate(config.Profile(languages=("en",)))
    shutil.copy(files.tokenizer, tmp_path)
    (tmp_path / "model.onnx").symlink_to(files.network)

    def stored(*texts):
        return Describer(config.Profile(model=str(tmp_path))).stored_vectors(texts)

    first = stored("Birds", "Plants")
    (file,) = tmp_path.glob("*.npy")
    np.save(file, -first)
    assert np.array_equal(stored("Birds", "Plants"), -first)
    file.write_bytes(file.read_bytes()[:200])
    assert np.array_equal(stored("Birds", "Plants"), first)
    assert len(stored("Birds")) == 1
