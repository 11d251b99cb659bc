"""The glossary's terms, each with a link to a page that demonstrates it."""

from typing import NamedTuple

from flask import url_for

from webapp.translations import N_


class Term(NamedTuple):
    name: str
    definition: str
    link_text: str
    endpoint: str
    query_string: str = ""

    @property
    def url(self) -> str:
        return f"{url_for(self.endpoint)}?{self.query_string}".removesuffix("?")

    @property
    def requires_presenter(self) -> bool:
        return self.endpoint == "train.show_page"


# Each key is an element id, which other pages use as a link's anchor.
TERMS = {
    "neuron": Term(
        N_("Neuron"),
        N_("A neuron multiplies its inputs by its weights, adds them up, and passes on one number."),
        N_("Open a neuron"),
        "bits.show_page",
        "bits=1110&neuron=1.0",
    ),
    "weight": Term(
        N_("Weight"),
        N_("A weight is a number that says how strongly one input counts for or against a neuron."),
        N_("Drag a weight"),
        "learn.show_page",
        "view=rule",
    ),
    "bias": Term(
        N_("Bias"),
        N_(
            "A bias is a number that a neuron adds to its sum whatever the input, so that it fires more or less easily."
        ),
        N_("Find it in a neuron's sum"),
        "bits.show_page",
        "bits=1110&neuron=2.0",
    ),
    "activation-function": Term(
        N_("Activation function"),
        N_("The activation function is the curve that turns a neuron's sum into its output."),
        N_("Slide a sum along the curve"),
        "bits.show_page",
        "level=0.5,1,1,0&neuron=2.0&open=slide",
    ),
    "loss": Term(
        N_("Loss"),
        N_("The loss is one number for how wrong the outputs are, and learning tries to make it small."),
        N_("Watch it fall"),
        "bits.show_page",
        "bits=1110&step=0&open=replay",
    ),
    "gradient": Term(
        N_("Gradient"),
        N_("The gradient says, for every weight, how steeply the loss would rise or fall if that weight grew."),
        N_("See one weight's slope"),
        "learn.show_page",
        "view=rule",
    ),
    "backpropagation": Term(
        N_("Backpropagation"),
        N_("Backpropagation passes the error backward through the layers, to find each weight's share of it."),
        N_("Follow it line by line"),
        "learn.show_page",
    ),
    "learning-rate": Term(
        N_("Learning rate"),
        N_("The learning rate sets how far the weights move in each step: too low is slow, and too high overshoots."),
        N_("Make it overshoot"),
        "learn.show_page",
        "view=rule&rate=30",
    ),
    "epoch": Term(
        N_("Epoch"),
        N_("An epoch is one pass through all the training examples."),
        N_("Replay 400 epochs, one a step"),
        "bits.show_page",
        "bits=1110&step=0&open=replay",
    ),
    "test-set": Term(
        N_("Test set"),
        N_("A test set holds examples that are kept out of training, to measure how a network does on new ones."),
        N_("See the test digits that it misreads"),
        "data.show_page",
        "view=mistakes&model=classic",
    ),
    "overfitting": Term(
        N_("Overfitting"),
        N_("Overfitting is learning the training examples by heart while doing badly on new ones."),
        N_("Train on only 30 digits"),
        "train.show_page",
        "preset=too-few-examples&pace=full",
    ),
    "augmentation": Term(
        N_("Augmentation"),
        N_("Augmentation makes more examples by turning, stretching and shifting the ones that you have."),
        N_("Train on the same 30, distorted"),
        "train.show_page",
        "preset=too-few-examples&pace=full&passes=1000&distortion=1",
    ),
}
