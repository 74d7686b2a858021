from brain.retrieval.effort import Effort

SEARCH = Effort(depth=6, hoped_logit=4, clear_lead=1)


def judge(effort, scores, logits, needed=()):
    """The logits that it gives, and the places that it had reranked."""
    asked = []

    def rerank(places):
        asked.extend(places)
        return [logits[place] for place in places]

    return effort.judge(scores, needed, rerank), asked


def test_a_clear_leader_is_not_reranked():
    assert judge(SEARCH, [9, 7, 6], [-5, 5, 5]) == ([0, 0, 0], [])


def test_judging_stops_once_no_later_candidate_could_take_the_lead():
    logits, asked = judge(SEARCH, [9, 8.5, 8, 7], [5, 1, 9, 9])
    assert asked == [0, 1]
    assert logits == [5, 1, 0.5, -0.5]


def test_judging_goes_on_to_the_depth_while_nothing_is_relevant():
    _, asked = judge(SEARCH, [9 - place / 2 for place in range(10)], [-10] * 10)
    assert asked == list(range(6))


def test_a_needed_candidate_is_judged_however_far_behind_it_is():
    logits, asked = judge(SEARCH, [9, 5, 4, 3, 2, 1, 0, -1], [5, 5, 0, 0, 0, 0, 0, 7], needed=[7])
    assert (asked, logits[7]) == ([0, 1, 7], 7)


def test_by_default_all_are_judged_to_the_depth():
    assert judge(Effort(depth=3), [20, 2, 1, 1], [9, 3, 4, 9]) == ([9, 3, 4, 3], [0, 1, 2])
    assert judge(SEARCH, [], []) == ([], [])
