from webapp.datasets.bits import STANDARD_TABLE
from webapp.training.bits import diagnose_unlearned_classes, train_bits_network


def test_diagnosis_names_cause_of_unlearned_classes():
    ambiguous_table = ("1100", *STANDARD_TABLE[1:])
    assert "Classes 0 and 1 share the pattern 1100" in str(
        diagnose_unlearned_classes(ambiguous_table, train_bits_network(ambiguous_table)[-1])
    )
    assert "too few hidden neurons" in str(
        diagnose_unlearned_classes(STANDARD_TABLE, train_bits_network(hidden_size=1)[-1])
    )
    assert diagnose_unlearned_classes(STANDARD_TABLE, train_bits_network()[-1]) is None
