import pytest

from tooluse1.calls.tool import Parameter, Tool
from tooluse1.core.errors import InputError
from tooluse1.grade import arguments_match, compare_arguments
from tooluse1.suites.tooluse1.tools import TOOLS
from tooluse1.tools import resolve

# Normaliser, then: a value, the values that equal it, and near misses that do not.
KINDS = {
    "expression": [
        ("30", ["15% of 200", "15% от 200", "200*15%", "(10+5)% * 200", "15 / 50%", "5 x 6", "60:2", 30, 30.0], ["3%"]),
        ("2.5", ["2,5", "5/2", "2½", "sqrt(6,25)", "√6.25", "25e-1"], ["25", "2,500", "(2,5,)", "2 5"]),
        ("1024", ["2^10", "2¹⁰", "pow(2,10)", "1,024", "1 024", "2(500+12)"], ["2^^10", "0x400", "1<<10", "1024="]),
        ("250", ["max(1,250)", "round(250.4)", "abs(−250)", "0250"], ["1,250", "[250][0]", "'250'", "250 apples"]),
        ("-4", ["-2**2", "-(2)²", "–4"], ["(-2)**2", "(-16)**0.5", "sqrt(-16)"]),
        ("512", ["2**3**2"], ["(2**3)**2"]),
        ("120", ["5!", "factorial(5)", "math.factorial(5)"], ["5!!", "factorial(5.5)", "os.factorial(5)"]),
        ("2", ["17%5", "17 mod 5", "log(4, 2)", "4*sin(30°)"], ["17 % 0", "True+True", "2 if 1 else 0", "x", ""]),
        ("3", ["mod(5831,47)"], ["mod(47, 5831)", "mod(3)", "mod 3"]),
        ("-3", ["17 % -5"], ["17% - 5"]),
        ("0", ["0.1+0.2-0.3", "sin(pi)"], ["1e-20", False, None, "round(5, -10**9)", "1e999-1e999"]),
        ("1/3", ["0.3333333"], ["0.333"]),
        ("123456789*987654321", ["987654321*123456789"], ["123456788*987654321", "10**400", "10**400*1.0"]),
    ],
    "number": [
        (2.5, ["2,5", "2.50", "+2.5", "２.５"], ["2,5,0", "5/2", "2.5 kg", [2.5], "inf", float("nan")]),
        (0.125, ["0,125", ".125"], [125]),
        (1234.56, ["1,234.56", "1.234,56", "1 234,56", "1\u202f234.56", "1'234.56"], ["12,34.56", "1 23 4.56"]),
        (1e6, ["1e6", "1.000.000", "1,000,000"], [10**400, "9" * 5000, "9" * 400]),
        (-40, ["−40"], ["--40", "-", ""]),
        (0, ["-0", 0.0], [False, "", None]),
        (52, [], ["5²"]),
    ],
    "city": [
        ("Paris", ["Париже", "Paris, FR", "Paris France", "Paris (France)", "Париж, Франция"], ["Paris, TX", "France"]),
        ("Paris, Texas", ["Paris, TX", "Paris, Texas, USA"], ["Paris", "Paris, France", "Paris, Tennessee"]),
        ("London", ["London, England, UK", "в Лондоне"], ["London, Ontario", "London, Canada", "London, Paris"]),
        (
            "Moscow",
            ["г. Москва", "Москву", "Москвой", "Moscow, Russia"],
            ["Moscow, Idaho", "Moscow Oblast", '"Moscow"'],
        ),
        ("Saint Petersburg", ["Санкт-Петербурге", "st petersburg"], ["St. Petersburg, Florida"]),
        ("New York", ["New York, NY", "New York City, USA", "Нью-Йорке"], ["Newark", "York"]),
        ("Washington", ["Washington, D.C.", "Washington DC"], ["Washington, UK"]),
        ("Tbilisi", ["Tbilisi, Georgia", "Тбилиси"], ["Tbilisi, Armenia"]),
        ("Atlanta", ["Atlanta, Georgia", "Atlanta, GA"], ["Atlanta, Грузия"]),
        ("Chicago", ["Chicago, IL"], ["Chicago, TX"]),
        ("Sao Paulo", ["São Paulo", "Сан-Паулу"], ["Santiago"]),
        ("Rostov-on-Don", ["Ростове-на-Дону"], ["Ростове Великом"]),
        ("Oryol", ["Орле", "Орёл"], ["Орск"]),
        ("Naberezhnye Chelny", ["Набережных Челнах"], ["Челябинск"]),
        ("Athens", ["Афинах", "Афин"], ["Athens, Ohio"]),
        ("Perm", ["Перми", "Пермью"], ["Перт"]),
        ("Omsk", ["Омск, Омская область", "Omsk, Omsk Oblast, Russia"], ["Омск, Томская область"]),
        ("Milan", ["Milan, Lombardy, Italy"], ["Milan, Michigan, USA", "Milan, Lombardy, Spain"]),
        ("Portland", ["Portland, Multnomah County, Oregon"], ["Portland, Maine, USA"]),
        ("Tver", ["Tver'", "Твери\u0301"], ["'Tver'"]),
        ("Kirov", ["Кирове"], ["Кировск"]),
        ("Belgorod", ["Белгороде"], ["Белграде"]),
        ("Nairobi", ["Найроби", "Nairobi, Kenya"], ["Nairobi, Uganda"]),
        ("Урюпинск", ["Урюпинске", "Uryupinsk", "Урюпинск, Россия"], ["Урюпино"]),
        ("Пушкин", ["Пушкине"], ["Пушкино"]),
        ("Annecy, France", ["annecy", "Annecy, FR"], ["Annecy, Spain", ",", 5]),
    ],
    "language": [
        (
            "en",
            ["en-US", "en_GB", "eng", "British English", "по-английски", "на английский язык"],
            ["es-US", "England"],
        ),
        (
            "zh",
            ["zh-Hans-CN", "Chinese (Simplified)", "Mandarin", "中文", "китайском"],
            ["Cantonese", "Chinese (Thai)"],
        ),
        ("pt", ["pt-BR", "Brazilian Portuguese", "Portuguese (Brazil)", "português"], ["pl"]),
        ("de", ["Deutsch", "ger", "немецкого", "German (de)"], ["Dutch", "German (French)"]),
        ("en", ["US English", "English (American)", "English, UK"], ["English French", "ru en", "Old English"]),
        ("zh", ["Chinese Simplified", "упрощённый китайский"], ["Simplified"]),
        ("la", ["латыни"], ["латышский"]),
        ("sk", ["Slovak", "словацкий"], ["Slovenian", "словенский"]),
        ("uk", ["Ukrainian", "українська"], ["en-UK"]),
        ("he", ["иврите", "iw"], ["хинди"]),
        ("sv", ["шведскому", "svenska"], ["Swahili", "", None]),
    ],
    "currency": [
        ("USD", ["долларах США", "U.S. dollars", "американских долларов", "US Dollar (USD)"], ["A$", "Dollar (CAD)"]),
        ("NZD", ["NZ dollars"], ["HK dollars"]),
        ("CAD", ["канадских долларах", "CA$"], ["dollars"]),
        ("GBP", ["фунтов стерлингов", "£", "фунтах"], ["египетских фунтов"]),
        ("CHF", ["швейцарских франков", "Swiss francs"], ["CFA"]),
        ("SEK", ["шведских кронах", "Swedish kronor"], ["норвежских крон", "крон"]),
        ("UAH", ["гривен", "гривнах", "₴"], ["RUB"]),
        ("HUF", ["forints", "форинтах"], ["PLN"]),
        ("PLN", ["злотых", "zł"], ["PLZ"]),
        ("TRY", ["турецких лир", "лирах"], ["лари"]),
        ("JPY", ["иен", "японских иенах", "¥"], ["юаней"]),
        ("AED", ["дирхамов", "дирхамах ОАЭ"], ["марокканских дирхамов"]),
        ("INR", ["индийских рупий"], ["пакистанских рупий"]),
        ("RUB", ["руб.", "российских рублях", "roubles"], ["BYN"]),
    ],
    "unit": [
        ("km/h", ["kph", "kilometres per hour", "км/ч", "километров в час", "km / h"], ["mph", "km"]),
        ("mph", ["mi/hr", "mile/hour", "miles per hr"], ["mi/min", "hr/mi", "km per h", "mi/"]),
        ("kWh", ["кВт·ч", "kilowatt-hour(s)"], ["кВт"]),
        ("m2", ["m²", "m^2", "square metres", "квадратных метрах", "кв. м"], ["m", "m³"]),
        ("mi", ["миль", "милях"], ["морских миль", "мл", "min"]),
        ("ft", ["feet", "foot", "футах"], ["фунтах"]),
        ("oz", ["ounces", "унций", "унциях"], ["fl oz", "troy ounces"]),
        ("l", ["L", "litres", "литрах"], ["ml"]),
        ("gal", ["gallons", "галлонах"], ["imperial gallons"]),
        ("in", ["inches", "дюймах"], ["cm"]),
        ("celsius", ["℃", "degrees Celsius", "по Цельсию", "градусах Цельсия", "°С"], ["°F", "K"]),
        ("fahrenheit", ["градусах по Фаренгейту", "Фаренгейты"], ["градусов"]),
        ("centimeters", ["cm", "см", "сантиметрах"], ["мм", "дм"]),
        ("milliliters", ["мл", "mL"], ["л", "ми"]),
        ("minutes", ["мин", "минутах"], ["ми"]),
        ("seconds", ["с", "секундах"], ["С"]),
        ("megawatts", ["MW"], ["mW"]),
        ("megabytes", ["MB", "МБ"], ["megabits"]),
        ("hectares", ["ha", "га", "гектаров"], ["акров"]),
    ],
    "timezone": [
        ("Europe/Moscow", ["MSK", "по Москве", "московское время", "Казани", "Moscow time"], ["UTC+3", "Europe/Minsk"]),
        ("Asia/Kolkata", ["Asia/Calcutta", "Mumbai", "India", "India Standard Time", "Индии"], ["Asia/Colombo"]),
        ("Europe/Kyiv", ["Europe/Kiev", "Киеве"], ["Asia/Kyiv"]),
        ("Europe/Oslo", ["Осло", "Norway"], ["Europe/Berlin", "CET"]),
        ("America/New_York", ["US/Eastern", "Eastern Time", "Boston, MA", "America/New York"], ["USA", "Toronto"]),
        ("Asia/Shanghai", ["Пекине", "Beijing time", "PRC"], ["Asia/Hong_Kong"]),
        ("America/Argentina/Buenos_Aires", ["America/Buenos_Aires", "Буэнос-Айресе"], ["America/Sao_Paulo"]),
        ("Europe/Paris", ["Paris, France"], ["Paris, Texas"]),
        ("UTC", ["Etc/UTC", "GMT", "UTC+0", "Z", "по Гринвичу"], ["Europe/London", "Atlantic/Reykjavik"]),
        ("UTC+3", ["GMT+3", "+03:00", "UTC +0300", "Etc/GMT-3"], ["Etc/GMT+3", "UTC+3:30", "Moscow"]),
    ],
    "text": [
        ("купить ёлку", ["Купить елку.", "купить\tЁЛКУ"], ["купить елки", "купить ёлку!", "купить ёлку..."]),
        ("it's fine.", ["It’s ﬁne"], ["its fine", '"it\'s fine"']),
        ("мой", [], ["мои"]),
        ("café", [], ["cafe"]),
        ("x2", ["ｘ２"], ["x²"]),
        ("42", [42], [[42], "42.0"]),
        ("true", ["True"], [True]),
    ],
}


def same(kind, first, second):
    tool = Tool("probe", "", (Parameter("value", "string", "", kind),))
    verdict = arguments_match(tool, {"value": first}, {"value": second})
    assert verdict == arguments_match(tool, {"value": second}, {"value": first})
    return verdict


@pytest.mark.parametrize(
    ("kind", "value", "equal", "unequal"),
    [pytest.param(kind, *row, id=f"{kind}-{row[0]}") for kind, rows in KINDS.items() for row in rows],
)
def test_equal_values_and_near_misses(kind, value, equal, unequal):
    assert [other for other in [value, *equal] if not same(kind, value, other)] == []
    assert [other for other in unequal if same(kind, value, other)] == []


@pytest.mark.parametrize(
    "expression",
    ["x+1", "1/0", "9**9**9", "(" * 200 + "1" + ")" * 200, "-" * 400 + "1", "1+" * 9000 + "1", "(2**4000)**4000"],
    ids=lambda expression: expression[:12],
)
def test_what_cannot_be_evaluated_does_not_even_equal_itself(expression):
    assert not same("expression", expression, expression)


def test_a_right_value_under_a_wrong_name_is_missing_and_extra():
    comparison = compare_arguments("get_weather", {"city": "Rome", "unit": "C"}, {"location": "Rome", "unit": "F"})
    assert (comparison.missing, comparison.wrong, comparison.extra) == (["city"], ["unit"], ["location"])


def test_null_arguments_match_nothing():
    assert not arguments_match("get_weather", {"city": "Rome"}, None)


def test_schemas_and_normalisers_are_data():
    tools = {"Mail": Tool("Mail", "", (Parameter("to", "string", "", "people"),))}
    options = {"tools": tools, "normalisers": {"people": frozenset}}
    assert arguments_match("Mail", {"to": ["a", "b"]}, {"to": ["b", "a"]}, **options)
    assert not arguments_match("Mail", {"to": ["a", "b"]}, {"to": ["a"]}, **options)
    with pytest.raises(InputError, match="needs 'people'"):
        arguments_match("Mail", {"to": []}, {"to": []}, tools=tools)
    with pytest.raises(InputError, match="no tool 'Mail'"):
        arguments_match("Mail", {}, {})


@pytest.mark.parametrize("name", ["weather", "Get_Weather", "getWeather", "get-weather", "functions.get_weather"])
def test_tool_names_resolve_leniently(name):
    assert resolve(name) is TOOLS["get_weather"]


@pytest.mark.parametrize("name", ["get_weather_history", "get_weather.cancel", "convert", ""])
def test_other_tool_names_do_not(name):
    assert resolve(name) is None
