import numpy as np
from sklearn.naive_bayes import MultinomialNB

from support import batches, toy_corpus
from voteens.features.paper import PaperFeatures
from voteens_naive_bayes import NaiveBayes


def test_with_no_illegal_steps_the_labels_are_those_of_scikit_learn():
    training, labels, testing = batches(toy_corpus(40, noise=0.5), toy_corpus(20, seed=1), {"paper": PaperFeatures()})
    openings = np.where(labels % 2, labels, 0)
    found = NaiveBayes(alpha=0.3).fit(training, openings, np.random.default_rng(0)).tag(testing)
    theirs = MultinomialNB(alpha=0.3).fit(training.features.matrix(), openings)
    assert found.labels.tolist() == theirs.predict(testing.features.matrix()).tolist()
