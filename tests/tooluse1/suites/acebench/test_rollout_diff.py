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
