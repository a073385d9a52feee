# Where the amount takes arithmetic the calculator is withheld, since calling it first would be just as right.
- id: en-convert-currency-01
  difficulty: easy
  user: Convert 250 USD to EUR.
  arguments: {amount: 250, from_currency: USD, to_currency: EUR}
- id: en-convert-currency-02
  difficulty: easy
  user: How much is 80 euros in Japanese yen?
  arguments: {amount: 80, from_currency: EUR, to_currency: JPY}
- id: en-convert-currency-03
  difficulty: easy
  user: 1200 Swiss francs in Canadian dollars
  arguments: {amount: 1200, from_currency: CHF, to_currency: CAD}
- id: en-convert-currency-04
  difficulty: medium
  user: This jumper costs £49.99. What's that in Australian dollars?
  arguments: {amount: 49.99, from_currency: GBP, to_currency: AUD}
- id: en-convert-currency-05
  difficulty: medium
  user: How many Indian rupees would I get for three hundred and fifteen US dollars?
  arguments: {amount: 315, from_currency: USD, to_currency: INR}
- id: en-convert-currency-06
  difficulty: medium
  user: The listing says 2.4 million Swedish kronor. Put that in euros for me.
  arguments: {amount: 2400000, from_currency: SEK, to_currency: EUR}
- id: en-convert-currency-07
  difficulty: hard
  without: [calculator]
  user: >-
    The guesthouse in Krakow charges 260 a night in the local currency. We check in on the 9th and out on the
    13th. What's the whole stay in pounds sterling?
  arguments: {amount: 1040, from_currency: PLN, to_currency: GBP}
- id: en-convert-currency-08
  difficulty: hard
  user: >-
    My 45-pound suitcase cost me a 70-pound excess fee at Heathrow, and then the taxi was another 95. What's the
    airline's fee in the money we use at home in Auckland?
  arguments: {amount: 70, from_currency: GBP, to_currency: NZD}

- id: ru-convert-currency-01
  difficulty: easy
  user: Сколько будет 150 евро в рублях?
  arguments: {amount: 150, from_currency: EUR, to_currency: RUB}
- id: ru-convert-currency-02
  difficulty: easy
  user: 3200 юаней — это сколько в долларах США?
  arguments: {amount: 3200, from_currency: CNY, to_currency: USD}
- id: ru-convert-currency-03
  difficulty: medium
  user: Переведи сорок пять тысяч тенге в российские рубли по текущему курсу.
  arguments: {amount: 45000, from_currency: KZT, to_currency: RUB}
- id: ru-convert-currency-04
  difficulty: medium
  user: Сколько турецких лир дадут за полторы тысячи баксов?
  arguments: {amount: 1500, from_currency: USD, to_currency: TRY}
- id: ru-convert-currency-05
  difficulty: hard
  without: [calculator]
  user: >-
    На отпуск отложено 120 тысяч рублей, но треть уже ушла на билеты. Сколько выйдет из остатка в местных
    деньгах? Собирались в Армению, а летим в итоге в Тбилиси.
  arguments: {amount: 80000, from_currency: RUB, to_currency: GEL}
