from hintner import Measure, Scores
from hintner.render.scores import scores_table
from hintner.render.table import table


def test_text_is_to_the_left_and_counts_and_percentages_to_the_right():
    assert table(["label", "n", "share"], [("A", 12345, 0.5), ("药物", 1, 1.0)]).split("\n") == [
        "label       n  share",
        "A      12,345   50.0",
        "药物        1  100.0",
    ]


def test_a_table_may_have_no_rows():
    assert table(["a", "b"], []) == "a  b"


def test_a_cell_cannot_steer_the_terminal():
    assert table(["a"], [("\x1b[2J",)]) == "a\n\\x1b[2J"


def test_scores_have_a_row_for_each_label_the_average_and_each_muc_measure():
    measure = Measure(0.5, 1.0, 2 / 3, 4)
    scores = Scores(0.25, 0.5, 1 / 3, 8, {"DRUG": measure}, {"text": measure}, 0.75)
    assert [" ".join(line.split()) for line in scores_table(scores).split("\n")] == [
        "precision recall F1 support",
        "DRUG 50.0 100.0 66.7 4",
        "all (micro) 25.0 50.0 33.3 8",
        "MUC text 50.0 100.0 66.7 4",
        "Sentence-level accuracy: 75.0",
    ]
