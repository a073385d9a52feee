"""The paired comparison of two submissions, from their rows alone."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from leaderboard.board.comparing import compare_on
from leaderboard.http.errors import AsciiJsonResponse
from submissions.service import Service
from submissions.store.records import Row, Trust

SubmissionId = Annotated[str, Query(description="A submission's id.")]


class Compared(BaseModel):
    id: str
    model: str
    trust: Trust


class ComparedPart(BaseModel):
    score_a: float
    score_b: float
    difference: float = Field(description="B's score minus A's, on the evaluations that both have.")
    interval: tuple[float, float] = Field(description="95%, clustered by case.")
    p_value: float = Field(description="Two-sided, clustered by case.")
    significant: bool
    units: int = Field(description="How many evaluations were compared.")


class ComparedBreakdown(ComparedPart):
    significant: bool = Field(description="After Holm's correction for looking at every breakdown.")
    contribution: float = Field(description="How much of the whole difference arose here.")


class DifferingCase(BaseModel):
    case: str
    protocol: str
    a: bool = Field(description="Whether A passed.")
    b: bool


class ComparisonResponse(ComparedPart):
    suite: str
    digest: str
    a: Compared
    b: Compared
    verdict: Literal["better", "worse", "no_difference"] = Field(description="What the data shows of B.")
    sentence: str
    detectable: float = Field(description="The smallest true difference that would be found 4 times in 5.")
    clusters: int
    only_a: int = Field(description="Evaluations left out because only A has them.")
    only_b: int
    cases: list[DifferingCase]
    breakdowns: dict[str, dict[str, ComparedBreakdown]]
    native: Literal["a", "b"] | None = Field(None, description="The native row, if the other is prompted.")
    filters: dict[str, str] = Field({}, description="The filters on cases that every figure was computed for.")


def router(service: Service) -> APIRouter:
    routes = APIRouter()

    @routes.get("/api/v1/compare", response_model=ComparisonResponse)
    def compare(request: Request, a: SubmissionId, b: SubmissionId) -> Response:
        """Whether B really differs from A, by how much, and in which cases. `protocol` and `tag.*` choose cases."""
        first, second = service.submission(a), service.submission(b)
        found, cases = compare_on(service, first, second, request.query_params)
        about = {"suite": first.suite, "digest": first.digest, "a": _side(first), "b": _side(second)}
        body = ComparisonResponse(**about, **found.to_json(), sentence=found.sentence(), filters=cases.query)
        return AsciiJsonResponse(body.model_dump())

    return routes


def _side(row: Row) -> Compared:
    return Compared(id=row.id, model=row.model, trust=row.trust)
