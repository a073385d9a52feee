def test_a_rollout_is_shown_against_its_milestones_argument_by_argument(english):
    outputs = [
        "[login_food_platform(username='Eve', password='guess')]",
        "Not a call",
        """[add_food_delivery_order(username='Eve', merchant_name="Domino's", items=[])]""",
        "finish conversation",
    ]
    unit = english.unit(english.select(["agent_multi_step"])[0])
    (diff,) = (
        panel.text for panel in english.present(unit, english.transcript(unit, outputs)) if "Argument" in panel.title
    )
    assert '≠ password: "guess", expected' in diff
    assert '= merchant_name: "Domino\'s"' in diff
    assert "- add_reminder: expected, but not called" in diff


def test_a_refused_call_is_marked_until_it_is_carried_out_and_the_end_state_is_shown(english):
    unit = english.unit(english.select(["agent_multi_step"])[0])

    def shown(*outputs):
        played = english.transcript(unit, [*outputs, "finish conversation"])
        return {panel.title.partition(",")[0]: panel.text for panel in english.present(unit, played)}

    login = shown("Nothing.")["Milestones"].partition("\n")[0]
    order = """[add_food_delivery_order(username='Eve', merchant_name="Domino's", items=[])]"""
    early, again = shown(order), shown(order, login, order)
    assert "! add_food_delivery_order: refused" in early["Argument by argument"]
    assert "refused" not in again["Argument by argument"]
    assert again["End state reached"] != early["End state reached"]
