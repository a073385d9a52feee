# A condition such as `!= 756` keeps a twin from having its public case's answer.
- id: en-calculator-01
  difficulty: easy
  draw: {a: 412..899, b: 516..989}
  user: |
    [What's|How much is] <a> + <b>?
    What does <a> + <b> [come to|make|equal]?
    [Calculate|Compute|Work out] <a> + <b>.
  arguments: {expression: <a> + <b>}
- id: en-calculator-02
  difficulty: easy
  draw: {a: 66..98, b: 38..79}
  user: |
    [Calculate|Work out|Compute] <a> times <b>.
    [Please multiply|Just multiply] <a> and <b>[| for me].
    Find the product of <a> and <b>.
  arguments: {expression: <a> * <b>}
- id: en-calculator-03
  difficulty: easy
  tools: [calculator]
  draw: {b: 12..19, q: 211..498, a: = b * q}
  user: |
    [what's|how much is] <a> divided by <b>
    <a> divided by <b>[?|, thanks| is what?]
    [please divide|divide] <a> by <b>
  arguments: {expression: <a> / <b>}
- id: en-calculator-04
  difficulty: easy
  draw: {root: 41..99}
  where: [root != 87]
  user: |
    [What's|What is] the square root of <root * root>?
    [Find|Give me|Work out] the square root of <root * root>.
    I'm after the square root of <root * root>.
  arguments: {expression: sqrt(<root * root>)}
- id: en-calculator-05
  difficulty: easy
  tools: [calculator, web_search]
  draw: {a: 61..97, b: 13..28, c: 15..19}
  where: [(a - b) * c != 756]
  user: |
    [Calculate|Evaluate|Compute] (<a> - <b>) * <c>[|, please].
    What does (<a> - <b>) * <c> come to?
    Could you do (<a> - <b>) * <c>?
  arguments: {expression: (<a> - <b>) * <c>}
- id: en-calculator-06
  difficulty: medium
  draw: {share: [12, 14, 16, 17, 22, 24, 28, 35], whole: 1150..4950 by 100}
  where: [whole * share != 44100]
  user: |
    [What's|What is] <share>% of <whole>?
    [Find|Work out|Calculate] <share>% of <whole>.
    What does <share>% of <whole> come to?
  arguments: {expression: <whole> * <share> / 100}
- id: en-calculator-07
  difficulty: medium
  draw:
    base: [3, 4, 6, 8, 9, 11, 12]
    power: |
      n | nth
      4 | fourth
      5 | fifth
      7 | seventh
      8 | eighth
  user: |
    [What is|How much is] <words(base)> to the <power.nth> power?
    Raise <words(base)> to the <power.nth> power and tell me the result.
    I'd like to know what <words(base)> raised to the <power.nth> power is.
  arguments: {expression: <base> ** <power.n>}
- id: en-calculator-08
  difficulty: medium
  draw:
    a: 1310..2480
    b: 213..469
    step: |
      verb | by
      double | 2
      triple | 3
      quadruple | 4
  where: [(a - b) * step.by != 2454]
  user: |
    Take <b> away from <a> and <step.verb> what's left.
    Start with <a>, subtract <b>, and [then|after that] <step.verb> the answer.
    First subtract <b> from <a>. Then <step.verb> it.
  arguments: {expression: (<a> - <b>) * <step.by>}
- id: en-calculator-09
  difficulty: medium
  draw: {a: 52..97, b: 52..97, c: 52..97, d: 52..97}
  where: [a + b + c + d != 322]
  user: |
    I got <a>, <b>, <c> and <d> on my [quizzes|exams]. What does that average out to?
    [Our team|We] scored <a>, <b>, <c> and <d> points in four games. What's the average?
    The parcels weigh <a>, <b>, <c> and <d> grams. What's their average weight in grams?
  arguments: {expression: (<a> + <b> + <c> + <d>) / 4}
- id: en-calculator-10
  difficulty: medium
  draw: {a: 2100..9800, b: 23..89}
  where: [a % b > 3]
  user: |
    If I divide <a> by <b>, what remainder do I get?
    [Find|Give me] the remainder of <a> divided by <b>.
    Dividing <a> by <b> leaves what remainder?
  arguments: {expression: <a> % <b>}
- id: en-calculator-11
  difficulty: medium
  draw:
    people: [3, 5, 7, 9]
    each: 32.1..58.9 by 0.2
    money: [euros, dollars, pounds]
    bill: [The taxi, Lunch, The boat hire, The present, The grocery run]
  user: |
    <bill> cost <digits(people * each, 2)> <money>, shared equally between <words(people)> of us. How many <money> does each pay?
    <cap(words(people))> friends are splitting <digits(people * each, 2)> <money> evenly. How many <money> is that per person?
    <bill> was <digits(people * each, 2)> <money> and we're dividing it evenly among <words(people)> people. How many <money> a head?
  arguments: {expression: <people * each> / <people>}
- id: en-calculator-12
  difficulty: hard
  draw:
    first: 11..19
    boxes: 11..19
    size: [24, 28, 42, 48]
    bad: 13..31
    day: 3..28
    goods: |
      box | things | fault
      crates | bottles | broken
      cartons | mugs | chipped
      trays | seedlings | dead
      packs | bulbs | faulty
      cases | jars | smashed
  where: [boxes * size - bad != 553]
  user: |
    I bought <first> <goods.box> of <size> <goods.things>, sorry, <boxes> <goods.box>, and <bad> of the <goods.things> were <goods.fault>. The invoice is due on the <ordinal(day)>. How many usable <goods.things> is that?
    The delivery on the <ordinal(day)> was <first> <goods.box>, no, make that <boxes>, with <size> <goods.things> in each. <bad> <goods.things> turned out to be <goods.fault>. How many are fine?
    We have <first> <goods.box> with <size> <goods.things> apiece. Actually it's <boxes> <goods.box>. Stocktaking is on the <ordinal(day)>, and <bad> <goods.things> are <goods.fault>. How many sound ones does that leave?
  arguments: {expression: <boxes> * <size> - <bad>}
- id: en-calculator-13
  difficulty: hard
  draw:
    off: [12, 20, 25, 30, 35]
    price: 320..780 by 20
    paid: = price * (100 - off) / 100
    item: [bike, sofa, camera, desk, tent, guitar]
    money: [dollars, euros]
  where: [paid % 1 == 0]
  user: |
    With <off>% off, a <item> cost me <paid> <money>. How many <money> did I save?
    I got a <item> for <paid> <money>, which was the price after <off>% was taken off. How many <money> was the discount?
    The sale price of a <item> is <paid> <money>, <off>% below the usual one. How many <money> does the sale save me?
  arguments: {expression: <paid> / <(100 - off) / 100> - <paid>}
- id: en-calculator-14
  difficulty: hard
  draw:
    km: 18..90 by 6
    speed: |
      out | back
      30 | 20
      18 | 12
      21 | 14
      28 | 12
      15 | 10
      27 | 18
      36 | 24
    place: [the coast, the village, the castle, the dam, the next town]
  user: |
    I rode <km> km to <place> at <speed.out> km/h and returned along the same road at <speed.back> km/h. In km/h, what was my average speed for the round trip?
    It's <km> km to <place>. We biked there at <speed.out> km/h and back at <speed.back> km/h. What's our average speed over both legs, in km/h?
    A courier covers the <km> km to <place> at <speed.out> km/h, then the same route back at <speed.back> km/h. Find the average speed for the entire journey in km/h.
  arguments: {expression: <2 * km> / (<km> / <speed.out> + <km> / <speed.back>)}
- id: en-calculator-15
  difficulty: medium
  draw:
    fee: 6..19
    sum: 310..590 by 10
    rate: 1.11..1.29 by 0.01
    pair: |
      one | many | into
      pound | pounds | euros
      pound | pounds | dollars
      euro | euros | dollars
      franc | francs | dollars
  user: |
    I hand over <sum> <pair.many>. The bank takes <fee> of them as commission and gives <digits(rate, 2)> <pair.into> per <pair.one> on the rest. How many <pair.into> do I get?
    My hotel changes money at <digits(rate, 2)> <pair.into> to the <pair.one>, after deducting a fee of <fee> <pair.many>. How many <pair.into> will my <sum> <pair.many> bring?
    Out of <sum> <pair.many>, the kiosk holds back <fee> as its charge and swaps the remainder at <digits(rate, 2)> <pair.into> a <pair.one>. How many <pair.into> is that?
  arguments: {expression: (<sum> - <fee>) * <rate>}

- id: ru-calculator-01
  difficulty: easy
  draw: {a: 74..98, b: 47..89}
  user: |
    Чему равно <a> умножить на <b>?
    [Умножь|Умножь, пожалуйста,] <a> на <b>.
    Сколько получится, если <a> умножить на <b>?
  arguments: {expression: <a> * <b>}
- id: ru-calculator-02
  difficulty: easy
  tools: [calculator]
  draw: {a: 6010..9480, b: 1120..2790}
  user: |
    [вычисли|сосчитай|подсчитай] <a> - <b>
    сколько будет <a> - <b>
    реши пример <a> - <b>
  arguments: {expression: <a> - <b>}
- id: ru-calculator-03
  difficulty: easy
  draw: {b: 14..26, q: 121..358}
  user: |
    [Подели|Подели, пожалуйста,] <b * q> на <b>.
    Сколько будет <b * q> [разделить|поделить] на <b>?
    Нужно разделить <b * q> на <b>.
  arguments: {expression: <b * q> / <b>}
- id: ru-calculator-04
  difficulty: medium
  draw: {sum: 23000..71000 by 1000, share: [4, 6, 7, 9, 12, 15]}
  user: |
    За заказ заплатят <ru(sum)> рублей, <share>% от этой суммы заберёт посредник. Сколько рублей он получит?
    Зарплата <ru(sum)> рублей, <share>% я откладываю. Сколько рублей уходит в копилку?
    Купил [диван|ноутбук|холодильник] за <ru(sum)> рублей, <share>% вернут кешбэком. Сколько это в рублях?
  arguments: {expression: <sum> * <share> / 100}
- id: ru-calculator-05
  difficulty: medium
  draw: {n: [11, 12, 13, 14, 15, 16, 17, 18, 23, 24, 26, 27]}
  user: |
    Сколько будет <ru_words(n)> в кубе?
    Возведи <ru_words(n)> в куб.
    [Посчитай|Вычисли], сколько получится, если возвести <ru_words(n)> в куб.
  arguments: {expression: <n> ** 3}
- id: ru-calculator-06
  difficulty: medium
  draw: {a: 4.7..6.9 by 0.2, b: 3.1..4.5 by 0.2, room: [Кухня, Спальня, Веранда, Гостиная, Мастерская]}
  user: |
    <room> у нас <ru(a)> на <ru(b)> метра. Сколько в ней квадратов?
    <room> размером <ru(a)> на <ru(b)> метра — какая выходит площадь в квадратных метрах?
    Стелю ламинат, пол <ru(a)> на <ru(b)> метра. Сколько квадратов получается?
  arguments: {expression: <a> * <b>}
- id: ru-calculator-07
  difficulty: hard
  draw:
    weight: |
      text | kg
      полтора кило | 1.5
      два с половиной кило | 2.5
      полкило | 0.5
    fruit: [клубники, винограда, персиков, абрикосов, мандаринов]
    price: 220..440 by 20
    grams: [200, 400, 600]
    food: [ветчины, орехов, конфет, колбасы]
    dear: 900..1400 by 100
    note: |
      gen | acc | sum
      трёх тысяч | три тысячи | 3000
      пяти тысяч | пять тысяч | 5000
  where: [note.sum - weight.kg * price - grams * dear / 1000 != 920]
  user: |
    Купила <weight.text> <fruit> по <price> рублей за килограмм и <grams> граммов <food> по <dear> за килограмм. Дала <note.acc>. Сколько рублей должны вернуть?
    В корзине <weight.text> <fruit>, килограмм стоит <price> рублей, и <grams> граммов <food>, килограмм — <dear>. Сколько рублей останется от <note.gen>?
    Беру <grams> граммов <food> по <dear> рублей за кило и <weight.text> <fruit> по <price> за кило. Какая будет сдача с <note.gen>, в рублях?
  arguments: {expression: <note.sum> - <weight.kg> * <price> - <grams / 1000> * <dear>}
- id: ru-calculator-08
  difficulty: hard
  draw:
    nights: |
      text | n
      две ночи | 2
      четыре ночи | 4
      пять ночей | 5
    price: 5200..9800 by 100
    extra: 1200..3600 by 300
    group: |
      text | n
      втроём | 3
      вчетвером | 4
      вшестером | 6
      всемером | 7
    friend: [Катя, Дима, Света, Игорь, Лена, Миша]
    each: = (nights.n * price + extra) / (group.n + 1)
  where: [each % 1 == 0, each != 4100]
  user: |
    Бронируем домик на <nights.text>, ночь стоит <price>, и ещё разово <extra> за баню. Собирались <group.text>… а, нет, <friend> тоже едет, то есть на одного больше. Сколько рублей выходит с каждого, если делить поровну?
    Квартира на <nights.text> по <price> за ночь, сверху один раз <extra> за парковку. Живём <group.text>. Стоп, ещё <friend> присоединится, плюс один человек. По сколько рублей с носа, если всем одинаково?
    Коттедж стоит <price> за ночь, берём на <nights.text>, плюс единый сбор <extra>. Платим <group.text>, поровну… вернее, с нами ещё <friend>, так что плательщиков на одного больше. Сколько рублей с человека?
  arguments: {expression: (<nights.n> * <price> + <extra>) / <group.n + 1>}
- id: ru-calculator-09
  difficulty: hard
  draw:
    item: [Пылесос, Рюкзак, Самокат, Миксер, Чемодан]
    price: 4000..9600 by 400
    rise: |
      text | by | off
      на четверть | 1.25 | 40
      на четверть | 1.25 | 35
      на пятую часть | 1.2 | 25
      на пятую часть | 1.2 | 30
      в полтора раза | 1.5 | 40
      на десятую часть | 1.1 | 20
  user: |
    <item> продавался за <price> рублей. Потом подорожал <rise.text>, а затем на новую цену дали скидку <rise.off>%. На сколько рублей он теперь дешевле исходной цены?
    <item> сначала стоил <price> рублей. Магазин повысил цену <rise.text>, после чего снизил получившуюся на <rise.off>%. Сколько рублей я выигрываю по сравнению с первоначальной ценой?
    Было так: <lower(item)> за <price> рублей, цену увеличили <rise.text>, а в акцию от увеличенной отняли <rise.off>%. На сколько рублей итоговая цена ниже самой первой?
  arguments: {expression: <price> - <price> * <rise.by> * <(100 - rise.off) / 100>}
