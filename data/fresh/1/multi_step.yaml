- id: en-multi-step-01
  difficulty: easy
  tool: get_weather
  draw: {first: cities, city: cities, degrees: 14..29, sky: [cloudy, clear, windy, overcast]}
  history:
    - {role: user, content: "[What's the weather like|What's the weather|How is the weather] in <first>?"}
    - {role: assistant, call: {name: get_weather, arguments: {city: <first>}}}
    - {role: tool, name: get_weather, content: "<degrees>°C, <sky>"}
    - {role: assistant, content: It's <degrees>°C and <sky> in <first>.}
  user: |
    [How|What] about <city>?
    And how about <city>?
    And in <city>?
  arguments: {city: <city>}
- id: en-multi-step-02
  difficulty: medium
  tool: calculator
  draw: {a: 132..196, b: 47..78, c: 315..895}
  history:
    - {role: user, content: "[What is|How much is] <a> times <b>?"}
    - {role: assistant, call: {name: calculator, arguments: {expression: <a> * <b>}}}
    - {role: tool, name: calculator, content: <a * b>}
    - {role: assistant, content: "[It's|That makes] <a * b>."}
  user: |
    Now subtract <c> from [it|that].
    [Next,|OK, now] take away <c>.
    And that minus <c>?
  arguments: {expression: <a * b> - <c>}
- id: en-multi-step-03
  difficulty: medium
  tool: translate
  draw:
    first: |
      text | code | name | result
      have a nice day | de | German | schönen Tag noch
      thank you very much | it | Italian | grazie mille
      see you later | es | Spanish | hasta luego
      enjoy your meal | fr | French | bon appétit
      have a good trip | it | Italian | buon viaggio
      see you soon | de | German | bis bald
      happy new year | es | Spanish | feliz año nuevo
    to: languages
  where: [first.code != to.code]
  history:
    - {role: user, content: '[Please translate|Translate] "<first.text>" to <first.name>.'}
    - {role: assistant, call: {name: translate, arguments: {text: <first.text>, target_lang: <first.code>}}}
    - {role: tool, name: translate, content: <first.result>}
    - {role: assistant, content: 'In <first.name> that is "<first.result>".'}
  user: |
    Now the same English words in <to.name>.
    Do that English phrase again, only into <to.name>.
    And my original English phrase in <to.name>?
  arguments: {text: <first.text>, target_lang: <to.code>}
- id: en-multi-step-04
  difficulty: medium
  tool: get_time
  draw: {city: zone_cities, degrees: 9..19, sky: [light rain, thick cloud, a strong wind, drizzle]}
  history:
    - {role: user, content: "Is it [warm|nice out|sunny] in <city.name>?"}
    - {role: assistant, call: {name: get_weather, arguments: {city: <city.name>}}}
    - {role: tool, name: get_weather, content: "<degrees>°C, <sky>"}
    - {role: assistant, content: "Not really, it's <degrees>°C with <sky>."}
  user: |
    [Shame|Pity]. What's the local time there?
    I see. And what's the time over there now?
    Oh well. Do you know the current time in that city?
  arguments: {timezone: <city.zone>}
- id: en-multi-step-05
  difficulty: hard
  tool: convert_currency
  draw:
    a: currencies
    b: currencies
    c: currencies
    d: currencies
    first: 200..900 by 50
    second: 210..890 by 20
    got: = round(first * b.rate / a.rate, 1)
    other: = round(second * d.rate / c.rate)
  where: [got > 20, got < 5000, other > 20]
  history:
    - {role: user, content: "[Change|Exchange] <first> <a.name> into <b.name>."}
    - role: assistant
      call: {name: convert_currency, arguments: {amount: <first>, from_currency: <a.code>, to_currency: <b.code>}}
    - {role: tool, name: convert_currency, content: "<digits(got, 2)> <b.code>"}
    - {role: assistant, content: "<first> <a.name> is <digits(got, 2)> <b.name>."}
    - {role: user, content: "[Now|What about] <second> <c.name> to <d.name>?"}
    - role: assistant
      call: {name: convert_currency, arguments: {amount: <second>, from_currency: <c.code>, to_currency: <d.code>}}
    - {role: tool, name: convert_currency, content: "<digits(other, 2)> <d.code>"}
    - {role: assistant, content: <second> <c.name> is <other> <d.name>.}
  user: |
    Now convert the <b.name> that the first exchange gave me into the currency I converted from in the second.
    Those <b.name> from the first answer: what are they worth in the source currency of my second question?
    Use the <b.name> I ended up with the first time, and turn them into the currency that I began with the second time.
  arguments: {amount: <got>, from_currency: <b.code>, to_currency: <c.code>}
- id: en-multi-step-06
  difficulty: hard
  without: [calculator]
  tool: set_timer
  draw: {a: [4, 6, 10, 12, 14], b: 15..27, first: dishes, second: dishes, third: dishes}
  where: [a * 1.5 + b != 30]
  history:
    - {role: user, content: 'Start a timer for <a> minutes with the label "<first>".'}
    - {role: assistant, call: {name: set_timer, arguments: {seconds: <a * 60>, label: <first>}}}
    - {role: tool, name: set_timer, content: Timer started}
    - {role: assistant, content: The <first> timer has started.}
    - {role: user, content: 'Another for <b> minutes, with the label "<second>".'}
    - {role: assistant, call: {name: set_timer, arguments: {seconds: <b * 60>, label: <second>}}}
    - {role: tool, name: set_timer, content: Timer started}
    - {role: assistant, content: The <second> timer has started as well.}
  user: |
    Now a third, labelled "<third>". Its length is the two earlier durations added up, plus half of the first one.
    Add a timer called "<third>" that lasts what I asked for on both of those combined, and then half the first on top.
    Last one, with the label "<third>": sum the two lengths I gave you, and add half of the first length.
  arguments: {seconds: <(a * 1.5 + b) * 60>, label: <third>}

- id: ru-multi-step-01
  difficulty: easy
  tool: calculator
  draw: {by: [3, 4, 6, 7, 8], result: 510..740, a: 1010..1490, sum: = by * result}
  history:
    - {role: user, content: "[Сколько будет|Чему равно] <a> плюс <sum - a>?"}
    - {role: assistant, call: {name: calculator, arguments: {expression: <a> + <sum - a>}}}
    - {role: tool, name: calculator, content: <sum>}
    - {role: assistant, content: "[Выходит|Будет] <sum>."}
  user: |
    Теперь подели [это|результат] на <by>.
    А если разделить это на <by>?
    Хорошо, и раздели полученное на <by>.
  arguments: {expression: <sum> / <by>}
- id: ru-multi-step-02
  difficulty: medium
  tool: get_weather
  draw: {city: ru_capitals, time: 600..1290}
  history:
    - {role: user, content: "[Который час|Какое сейчас время] <city.where>?"}
    - {role: assistant, call: {name: get_time, arguments: {timezone: <city.zone>}}}
    - {role: tool, name: get_time, content: <clock(time)>}
    - {role: assistant, content: Сейчас <city.where> <clock(time)>.}
  user: |
    А на улице там [тепло|холодно]?
    А снег там сейчас не идёт?
    Понятно. А солнце там есть или пасмурно?
  arguments: {city: <city.name>}
- id: ru-multi-step-03
  difficulty: medium
  tool: save_note
  draw:
    phrase: |
      text | code | name | adverb | which | result | title
      стакан воды | fr | французский | По-французски | французскую | un verre d'eau | Париж
      билет в один конец | fr | французский | По-французски | французскую | un aller simple | Лион
      кофе с молоком | es | испанский | По-испански | испанскую | un café con leche | Мадрид
      номер на одну ночь | es | испанский | По-испански | испанскую | una habitación para una noche | Севилья
      два билета | de | немецкий | По-немецки | немецкую | zwei Fahrkarten | Берлин
      место у окна | de | немецкий | По-немецки | немецкую | ein Platz am Fenster | Вена
  history:
    - {role: user, content: "[Нужен перевод|Переведи фразу] «<phrase.text>» на <phrase.name>."}
    - {role: assistant, call: {name: translate, arguments: {text: <phrase.text>, target_lang: <phrase.code>}}}
    - {role: tool, name: translate, content: <phrase.result>}
    - {role: assistant, content: <phrase.adverb> будет «<phrase.result>».}
  user: |
    Запиши одну только <phrase.which> фразу в заметку, а заголовок поставь «<phrase.title>».
    Сделай заметку под названием «<phrase.title>». В тексте оставь лишь <phrase.which> фразу, без добавлений.
    Занеси в заметки <phrase.which> фразу как есть, без русской, и озаглавь «<phrase.title>».
  arguments: {text: <phrase.result>, title: <phrase.title>}
- id: ru-multi-step-04
  difficulty: hard
  tool: convert_units
  draw:
    a: [2, 3, 5, 7, 8, 9]
    b: [2, 3, 5, 7, 8, 9]
    miles: = (a * 10 + b) * 1000
    km: = round(miles * 1.609344)
    price: 11500..24500 by 1000
  history:
    - {role: user, content: "[Смотрю машину, на одометре|Нашёл машину с пробегом] <ru(miles)> миль. А в километрах?"}
    - {role: assistant, call: {name: convert_units, arguments: {value: <miles>, from_unit: miles, to_unit: kilometers}}}
    - {role: tool, name: convert_units, content: <km> km}
    - {role: assistant, content: Примерно <ru(km)> км.}
    - {role: user, content: "Стоит она <ru(price)> евро. Сколько выходит в рублях?"}
    - role: assistant
      call: {name: convert_currency, arguments: {amount: <price>, from_currency: EUR, to_currency: RUB}}
    - {role: tool, name: convert_currency, content: <price * 98> RUB}
    - {role: assistant, content: Выходит <ru(price * 98)> рублей.}
  user: |
    [Стоп|Погоди], в числе из первого вопроса я переставил две первые цифры. Поменяй их местами и посчитай заново.
    Я ошибся в первом сообщении: две начальные цифры числа должны идти в обратном порядке. [Переведи|Посчитай] ещё раз.
    [Извини|Прости], у числа, которое я назвал первым, первая и вторая цифры стоят наоборот. Сделай тот расчёт снова.
  arguments: {value: <(b * 10 + a) * 1000>, from_unit: miles, to_unit: kilometers}
