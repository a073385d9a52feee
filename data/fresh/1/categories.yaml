# The order of the cases within a language.
[calculator, get_weather, web_search, translate, convert_currency, convert_units, set_timer, save_note, get_time,
 multi_step, negative, clarification]
