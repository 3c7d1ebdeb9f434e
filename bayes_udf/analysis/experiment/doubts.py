"""The one mechanism for guesses.

Where the data allow two readings, both are worked out. If they decide alike, the report goes on and says what was
assumed. If not, there is one refusal, which lists every open question with the choice that answers it.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from bayes_udf.analysis.experiment.choices import Choices, MetricChoice, Role
from bayes_udf.core.errors import BayesError, Question


class Doubt(NamedTuple):
    """A second reading of the data, which is asked about only if it would change the decision."""

    question: str  # with the choices that answer it
    assumed: str  # the reading that was taken, as a sentence
    other: Choices  # the choices of someone who meant the other reading
    preferred: str  # if the other reading is the better one to report, the sentence that says it was taken
    is_blind: bool  # whether nothing favours either reading, so that not even advice may rest on one
    is_caution: bool  # whether the figures would differ so much that the first page should say so

    def dated_as(self, taken: "Doubt") -> "Doubt":
        """Return the same doubt, with the days of a reading that has since been taken."""
        return self._replace(other=self.other._replace(day=taken.other.day))


@dataclass
class Doubts:
    """What the steps of the pipeline were not sure of."""

    questions: list[str] = field(default_factory=list)  # to be asked whatever the decision
    doubts: list[Doubt] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # readings that were taken with no other being tried
    cautions: list[str] = field(default_factory=list)  # the same, if the first page should say so
    users_are_known: bool = True  # unless an answer may change who is counted

    def ask(self, question: str, about_users: bool = False) -> None:
        """Record a question that must be answered whatever the decision."""
        self.questions.append(question)
        self.users_are_known &= not about_users

    def doubt(
        self,
        question: str,
        assumed: str,
        other: Choices,
        preferred: str = "",
        is_blind: bool = False,
        is_caution: bool = False,
    ) -> None:
        """Record another reading, with the question to ask if it decides otherwise, and what to say if it does not."""
        self.doubts.append(Doubt(question, assumed, other, preferred, is_blind, is_caution))

    def doubt_unless_secondary(
        self, metric: MetricChoice, question: str, taken: str, other: Choices, is_caution: bool = False
    ) -> None:
        """Record another reading of a metric that decides. Of one that does not, only say which was `taken`."""
        if metric.role is Role.SECONDARY:
            (self.cautions if is_caution else self.notes).append(f"{taken}.")
        else:
            self.doubt(
                question, f"{taken}; the decision is the same either way.", other, is_caution=is_caution
            )

    def settle(self, decides_alike: Callable[[Doubt], bool], besides: Callable[[], list[str]]) -> list[Doubt]:
        """Return the doubts whose readings decide as the one that was taken, or raise a Question if any does not.

        `besides` gives the questions about the split, which are asked only along with others.
        """
        questions, alike = list(self.questions), []
        for doubt in self.doubts:
            try:
                if decides_alike(doubt):
                    alike.append(doubt)
                else:
                    questions.append(doubt.question)
            except Question as further:
                questions += [doubt.question, further.reason]
            except BayesError:
                pass  # the data do not allow that reading after all
        if questions:  # their answers may make these matter, and there should be no second round
            questions += [doubt.question for doubt in alike if doubt.is_blind]
        refuse([*questions, *besides()] if questions and self.users_are_known else questions)
        return alike


def refuse(questions: list[str]) -> None:
    """Raise one Question that lists all of these, if there are any."""
    distinct = list(dict.fromkeys(questions))
    if len(distinct) == 1:
        raise Question(distinct[0])
    if distinct:
        listed = " ".join(f"({number}) {question}" for number, question in enumerate(distinct, 1))
        raise Question(f"The decision depends on {len(distinct)} questions. {listed}")
