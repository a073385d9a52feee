- id: en-convert-currency-01
  difficulty: easy
  draw: {n: 260..950 by 10, a: &codes [USD, EUR, GBP, JPY, CAD, AUD, CHF], b: *codes}
  user: |
    [Please convert|Change|Exchange] <n> <a> into <b>.
    Can you convert <n> <a> to <b>?
    Convert <n> <a> into <b>, please.
  arguments: {amount: <n>, from_currency: <a>, to_currency: <b>}
- id: en-convert-currency-02
  difficulty: easy
  draw: {n: 15..75 by 5, a: currencies, b: currencies}
  user: |
    What's <n> <a.name> in <b.name>?
    What are <n> <a.name> worth in <b.name>?
    How much would <n> <a.name> be in <b.name>?
  arguments: {amount: <n>, from_currency: <a.code>, to_currency: <b.code>}
- id: en-convert-currency-03
  difficulty: easy
  draw: {n: 1300..4800 by 100, a: currencies, b: currencies}
  user: |
    <n> <a.name> to <b.name>
    <n> <a.name> into <b.name>[| please]
    <n> <a.name> as <b.name>?
  arguments: {amount: <n>, from_currency: <a.code>, to_currency: <b.code>}
- id: en-convert-currency-04
  difficulty: medium
  draw:
    n: 52.99..98.99
    a: |
      sign | code
      £ | GBP
      € | EUR
    b: currencies
    item: [backpack, lamp, jacket, kettle, board game]
  where: [a.code != b.code]
  user: |
    The <item> I want is <a.sign><n>. How much is that in <b.name>?
    A shop is asking <a.sign><n> for a <item>. What would that be in <b.name>?
    I paid <a.sign><n> for this <item>. Give me that in <b.name>.
  arguments: {amount: <n>, from_currency: <a.code>, to_currency: <b.code>}
- id: en-convert-currency-05
  difficulty: medium
  draw: {n: 405..985 by 5, a: currencies, b: currencies}
  user: |
    How many <b.name> can I buy with <words(n)> <a.name>?
    If I exchange <words(n)> <a.name>, how many <b.name> is that?
    How many <b.name> are <words(n)> <a.name> worth?
  arguments: {amount: <n>, from_currency: <a.code>, to_currency: <b.code>}
- id: en-convert-currency-06
  difficulty: medium
  draw: {n: 3.1..8.9 by 0.2, a: currencies, b: currencies}
  user: |
    The house is advertised at <n> million <a.name>. What's that in <b.name>?
    The article mentions <n> million <a.name>. Express that in <b.name>, please.
    Their budget is <n> million <a.name>. I need the figure in <b.name>.
  arguments: {amount: <n * 1000000>, from_currency: <a.code>, to_currency: <b.code>}
- id: en-convert-currency-07
  difficulty: hard
  without: [calculator]
  draw:
    place: |
      city | code
      Prague | CZK
      Gothenburg | SEK
      Bergen | NOK
      Copenhagen | DKK
      Chiang Mai | THB
      Guadalajara | MXN
      Cape Town | ZAR
    price: 620..980 by 20
    day: 2..19
    nights: 3..6
    b: |
      name | code
      euros | EUR
      US dollars | USD
      pounds sterling | GBP
  user: |
    Our hotel in <place.city> is <price> per night in the local money. We arrive on the <ordinal(day)> and leave on the <ordinal(day + nights)>. How much is the total in <b.name>?
    I'm booked into a hostel in <place.city> from the <ordinal(day)>, checking out on the <ordinal(day + nights)>, at <price> a night in that country's currency. What does the entire stay cost in <b.name>?
    A room in <place.city> goes for <price> nightly, priced in the currency they use there. With check-in on the <ordinal(day)> and check-out on the <ordinal(day + nights)>, what's the full bill in <b.name>?
  arguments: {amount: <price * nights>, from_currency: <place.code>, to_currency: <b.code>}
- id: en-convert-currency-08
  difficulty: hard
  draw:
    weight: 31..58
    fee: 60..90 by 5
    other: 12..29
    city: [London, Manchester, Leeds, Bristol]
    home: |
      city | code
      Toronto | CAD
      Melbourne | AUD
      Osaka | JPY
      Geneva | CHF
      Mumbai | INR
      Stockholm | SEK
  user: |
    In <city> I paid <fee> pounds to post a <weight>-pound box, and another <other> for lunch. How much was the postage in the currency we have back home in <home.city>?
    My dog weighs <weight> pounds, so the vet in <city> charged <fee> pounds, and parking was <other> on top. What's the vet's charge in the money I use at home in <home.city>?
    A courier in <city> took <fee> pounds for moving my <weight>-pound trunk, and later I spent <other> on a bus. I live in <home.city>: what did the courier cost in my own currency?
  arguments: {amount: <fee>, from_currency: GBP, to_currency: <home.code>}

- id: ru-convert-currency-01
  difficulty: easy
  draw: {n: 160..950 by 10, a: ru_currencies}
  user: |
    <count(n, a.forms)> — это сколько рублей?
    Сколько стоят <count(n, a.forms)> в рублях?
    [Пересчитай|Конвертируй] <count(n, a.forms)> в рубли.
  arguments: {amount: <n>, from_currency: <a.code>, to_currency: RUB}
- id: ru-convert-currency-02
  difficulty: easy
  draw: {n: 3300..8900 by 100, a: ru_currencies, b: ru_currencies}
  user: |
    Сколько <b.where> будет <count(n, a.forms)>?
    У меня <count(n, a.forms)>. Сколько это <b.where>?
    <count(n, a.forms)> <b.where> — сколько выйдет?
  arguments: {amount: <n>, from_currency: <a.code>, to_currency: <b.code>}
- id: ru-convert-currency-03
  difficulty: medium
  draw: {tens: [20, 30, 50, 60, 70, 80], ones: 5..9, a: ru_currencies}
  user: |
    Пересчитай <ru_words(tens + ones)> тысяч <a.many> в российские рубли по сегодняшнему курсу.
    Сколько российских рублей сейчас стоят <ru_words(tens + ones)> тысяч <a.many>?
    Конвертируй по нынешнему курсу <ru_words(tens + ones)> тысяч <a.many> в российские рубли.
  arguments: {amount: <(tens + ones) * 1000>, from_currency: <a.code>, to_currency: RUB}
- id: ru-convert-currency-04
  difficulty: medium
  draw:
    sum: |
      text | n
      две с половиной тысячи | 2500
      три с половиной тысячи | 3500
      четыре с половиной тысячи | 4500
      полторы сотни | 150
      полтысячи | 500
    b: ru_currencies
  where: [b.code != "USD"]
  user: |
    Сколько <b.many> я получу за <sum.text> баксов?
    Меняю <sum.text> баксов. Сколько это <b.many>?
    Сколько <b.many> выйдет, если обменять <sum.text> баксов?
  arguments: {amount: <sum.n>, from_currency: USD, to_currency: <b.code>}
- id: ru-convert-currency-05
  difficulty: hard
  without: [calculator]
  draw:
    sum: [60, 180, 240, 300]
    spent: |
      text | parts
      треть | 3
      четверть | 4
      пятая часть | 5
    planned: [в Египет, на Кипр, в Индию, во Вьетнам]
    place: |
      to | code
      в Стамбул | TRY
      в Ереван | AMD
      в Алматы | KZT
      в Бангкок | THB
      в Дубай | AED
      в Баку | AZN
  user: |
    На поездку было <sum> тысяч рублей, <spent.text> уже потрачена на гостиницу. Хотели <planned>, но едем <place.to>. Сколько будет оставшееся в тамошней валюте?
    Накопили <sum> тысяч рублей, из них <spent.text> ушла на перелёт. Остальное поменяем на месте. Планировали <planned>, а взяли билеты <place.to>. Сколько местных денег получится?
    Бюджет путешествия — <sum> тысяч рублей, правда, <spent.text> уже отдана за экскурсии. Летим не <planned>, как думали, а <place.to>. Пересчитай остаток в валюту этой страны.
  arguments: {amount: <sum * 1000 - sum * 1000 / spent.parts>, from_currency: RUB, to_currency: <place.code>}
