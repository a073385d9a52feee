- id: en-convert-units-01
  difficulty: easy
  draw:
    n: 27..95
    unit: |
      a | b
      kilometers | miles
      feet | meters
      inches | centimeters
      yards | meters
      meters | feet
      ounces | grams
      miles | kilometers
  user: |
    [Please convert|Change|Turn] <n> <unit.a> into <unit.b>.
    Can you convert <n> <unit.a> to <unit.b>?
    Convert <n> <unit.a> into <unit.b>, please.
  arguments: {value: <n>, from_unit: <unit.a>, to_unit: <unit.b>}
- id: en-convert-units-02
  difficulty: easy
  tools: [calculator, convert_units, set_timer, save_note]
  draw:
    n: 12..66
    unit: |
      a | b
      km | miles
      cm | inches
      lb | kilograms
      kg | pounds
      ft | meters
      oz | grams
  user: |
    <n> <unit.a> to <unit.b>[?|, please]
    what's <n> <unit.a> in <unit.b>
    <n> <unit.a> is how many <unit.b>?
  arguments: {value: <n>, from_unit: <unit.a>, to_unit: <unit.b>}
- id: en-convert-units-03
  difficulty: easy
  draw: {n: 150..240 by 5}
  user: |
    The cookbook wants the oven at <n> degrees Celsius. What's that in Fahrenheit?
    This cake bakes at <n> degrees Celsius. How much is it in Fahrenheit?
    The packet says to heat it to <n> degrees Celsius. Give me that in Fahrenheit.
  arguments: {value: <n>, from_unit: celsius, to_unit: fahrenheit}
- id: en-convert-units-04
  difficulty: medium
  draw:
    n: [2.5, 3.5, 4.5, 5.5, 6.5, 8.5, 9.5, 12.5]
    unit: |
      a | b
      acres | hectares
      liters | pints
      gallons | liters
      kilograms | ounces
      meters | yards
      miles | meters
  user: |
    How many <unit.b> make <n> <unit.a>?
    How many <unit.b> do <n> <unit.a> come to?
    What number of <unit.b> equals <n> <unit.a>?
  arguments: {value: <n>, from_unit: <unit.a>, to_unit: <unit.b>}
- id: en-convert-units-05
  difficulty: medium
  draw: {n: 12..29, city: [Calgary, Edmonton, Tromsø, Yakutsk, Montreal, Harbin]}
  user: |
    A friend in <city> told me it dropped to minus <n> Celsius on Sunday. How much is that in Fahrenheit?
    When we visited <city> last winter it was minus <n> Celsius. What would that be in Fahrenheit?
    Yesterday's low in <city> was minus <n> Celsius, according to my aunt. Put that in Fahrenheit for me.
  arguments: {value: -<n>, from_unit: celsius, to_unit: fahrenheit}
- id: en-convert-units-06
  difficulty: medium
  draw:
    size: |
      text | n
      five eighths | 0.625
      seven eighths | 0.875
      three quarters | 0.75
      one eighth | 0.125
      one quarter | 0.25
    part: [bolt, dowel, pipe, washer]
  user: |
    The plans call for a <part> of <size.text> of an inch, and my shop only lists millimeters. What size is that?
    This <part> measures <size.text> of an inch. Convert that to millimeters, since my tools are metric.
    I have to order a <part> in millimeters, but the manual says <size.text> of an inch. Do the conversion, please.
  arguments: {value: <size.n>, from_unit: inches, to_unit: millimeters}
- id: en-convert-units-07
  difficulty: hard
  without: [calculator]
  draw: {low: 2..8, inches: [6, 9]}
  user: |
    The shelf is 5 foot <low>, or 6 foot <inches> with the top box on, and the movers need the height with the box. What's that in centimeters?
    Our car is 5 foot <low>, though with the roof box it's 6 foot <inches>, which is the height the ferry asks for. In centimeters, please?
    The tree is 5 foot <low>, I mean 6 foot <inches> once it's in its stand, and the height in the stand is what counts. How many centimeters?
  arguments: {value: <72 + inches>, from_unit: inches, to_unit: centimeters}
  accept:
    - {value: <6 + inches / 12>, from_unit: feet}
- id: en-convert-units-08
  difficulty: hard
  without: [calculator]
  draw: {laps: 6..11, lap: [200, 300, 400, 500], more: 2..4, total: = (laps + 0.5 + more) * lap}
  where: [total != 5800]
  user: |
    I skated <words(laps)> and a half laps of a <lap>-meter rink and then <words(more)> extra at the end. What's the total in miles?
    The loop in our park is <lap> meters. I jogged it <words(laps)> and a half times, then walked it <words(more)> more times. How many miles did I cover altogether?
    After <words(more)> warm-up laps of a <lap>-meter circuit, I did another <words(laps)> and a half. In miles, how far did I go in all?
  arguments: {value: <total>, from_unit: meters, to_unit: miles}
  accept:
    - {value: <total / 1000>, from_unit: kilometers}

- id: ru-convert-units-01
  difficulty: easy
  draw: {n: [15, 17, 24, 26, 27, 28, 29, 32, 43, 50, 65, 75]}
  user: |
    Экран <count(n, "дюйм/дюйма/дюймов")>. Сколько это сантиметров?
    Монитор на <count(n, "дюйм/дюйма/дюймов")> — сколько это в сантиметрах?
    В описании указано <count(n, "дюйм/дюйма/дюймов")>, а в сантиметрах это сколько?
  arguments: {value: <n>, from_unit: inches, to_unit: centimeters}
- id: ru-convert-units-02
  difficulty: easy
  tools: [calculator, convert_units, set_timer, save_note]
  draw:
    n: 110..330 by 10
    unit: |
      a | b | gen | acc
      miles | kilometers | миль | километры
      meters | feet | метров | футы
      kilograms | pounds | килограммов | фунты
      grams | ounces | граммов | унции
      centimeters | inches | сантиметров | дюймы
      yards | meters | ярдов | метры
  user: |
    [Пересчитай|Конвертируй] <n> <unit.gen> в <unit.acc>.
    Нужно перевести <n> <unit.gen> в <unit.acc>.
    Переведи, пожалуйста, <n> <unit.gen> в <unit.acc>.
  arguments: {value: <n>, from_unit: <unit.a>, to_unit: <unit.b>}
- id: ru-convert-units-03
  difficulty: medium
  draw: {n: 37.1..39.5 by 0.2}
  user: |
    У ребёнка <ru(n)> по Цельсию, а в анкете американской страховой нужно по Фаренгейту. Сколько писать?
    Медсестра понимает только градусы Фаренгейта, а мой термометр показал <ru(n)> по Цельсию. Пересчитай для неё.
    Намерил у себя <ru(n)> по Цельсию. Доктору из США надо назвать температуру по Фаренгейту — посчитай.
  arguments: {value: <n>, from_unit: celsius, to_unit: fahrenheit}
- id: ru-convert-units-04
  difficulty: medium
  draw: {n: [12, 14, 15, 17, 18, 19, 25, 26, 27, 28, 29]}
  user: |
    В фильме сказали, что высота горы — <ru_words(n)> тысяч футов. Сколько это метров?
    На табло в салоне высота <ru_words(n)> тысяч футов. А если в метрах?
    Пишут, что шар поднялся на <ru_words(n)> тысяч футов. Это сколько в метрах?
  arguments: {value: <n * 1000>, from_unit: feet, to_unit: meters}
- id: ru-convert-units-05
  difficulty: hard
  without: [calculator]
  draw:
    many: |
      text | n
      два | 2
      три | 3
      четыре | 4
    weight: [15, 20, 25, 30, 40, 45]
    price: 130..290 by 20
    things: [мешка корма, блина для штанги, ящика книг]
  user: |
    Купил в Лондоне <many.text> <things>, каждый весит <weight> фунтов, а заплатил за всё <price> фунтов. Какой у них общий вес в килограммах?
    Из Британии едут <many.text> <things> весом по <weight> фунтов, доставка обошлась в <price> фунтов. Сколько всего килограммов в посылке?
    За <price> фунтов взял в английском магазине <many.text> <things>, по <weight> фунтов весом каждый. Сколько килограммов они потянут вместе?
  arguments: {value: <many.n * weight>, from_unit: pounds, to_unit: kilograms}
