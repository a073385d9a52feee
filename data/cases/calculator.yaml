# Expressions are compared by value, so each question fixes the unit of its answer and needs no rounding.
- id: en-calculator-01
  difficulty: easy
  user: What is 348 + 579?
  arguments: {expression: 348 + 579}
- id: en-calculator-02
  difficulty: easy
  user: Multiply 64 by 37.
  arguments: {expression: 64 * 37}
- id: en-calculator-03
  difficulty: easy
  tools: [calculator]
  user: 9126 divided by 18, please
  arguments: {expression: 9126 / 18}
- id: en-calculator-04
  difficulty: easy
  user: I need the square root of 7569.
  arguments: {expression: sqrt(7569)}
- id: en-calculator-05
  difficulty: easy
  tools: [calculator, web_search]
  user: Work out (83 - 29) * 14 for me.
  arguments: {expression: (83 - 29) * 14}
- id: en-calculator-06
  difficulty: medium
  user: How much is 18% of 2450?
  arguments: {expression: 2450 * 18 / 100}
- id: en-calculator-07
  difficulty: medium
  user: What do you get if you raise seven to the sixth power?
  arguments: {expression: 7 ** 6}
- id: en-calculator-08
  difficulty: medium
  user: Subtract 386 from 1204, then triple the result.
  arguments: {expression: (1204 - 386) * 3}
- id: en-calculator-09
  difficulty: medium
  user: My test scores were 78, 91, 84 and 69. What's my average?
  arguments: {expression: (78 + 91 + 84 + 69) / 4}
- id: en-calculator-10
  difficulty: medium
  user: What's the remainder when 5831 is divided by 47?
  arguments: {expression: 5831 % 47}
- id: en-calculator-11
  difficulty: medium
  user: Dinner came to 187.50 euros and six of us are splitting it evenly. How many euros each?
  arguments: {expression: 187.5 / 6}
- id: en-calculator-12
  difficulty: hard
  user: >-
    We ordered 14 boxes of 36 tiles, no wait, 16 boxes, and 23 of the tiles arrived cracked. The fitter comes on
    the 12th. How many good tiles do we have?
  arguments: {expression: 16 * 36 - 23}
- id: en-calculator-13
  difficulty: hard
  user: After a 15% discount I paid 357 dollars for a coat. How many dollars did the discount save me?
  arguments: {expression: 357 / 0.85 - 357}
- id: en-calculator-14
  difficulty: hard
  user: >-
    I cycled 36 km to the lake at 24 km/h and came back the same way at 16 km/h. What was my average speed over
    the whole ride, in km/h?
  arguments: {expression: 72 / (36 / 24 + 36 / 16)}
- id: en-calculator-15
  difficulty: medium
  user: >-
    The exchange booth keeps 12 of my 640 euros as its fee and pays 1.15 dollars for each euro that's left.
    How many dollars do I walk away with?
  arguments: {expression: (640 - 12) * 1.15}

- id: ru-calculator-01
  difficulty: easy
  user: Сколько будет 73 умножить на 46?
  arguments: {expression: 73 * 46}
- id: ru-calculator-02
  difficulty: easy
  tools: [calculator]
  user: посчитай 5020 - 1874
  arguments: {expression: 5020 - 1874}
- id: ru-calculator-03
  difficulty: easy
  user: Раздели 8736 на 24.
  arguments: {expression: 8736 / 24}
- id: ru-calculator-04
  difficulty: medium
  user: Начислили премию 84 000 рублей, 13% из неё уйдёт на налог. Сколько рублей составит налог?
  arguments: {expression: 84000 * 13 / 100}
- id: ru-calculator-05
  difficulty: medium
  user: Чему равно девятнадцать в кубе?
  arguments: {expression: 19 ** 3}
- id: ru-calculator-06
  difficulty: medium
  user: Комната 4,5 на 3,2 метра. Сколько это квадратов?
  arguments: {expression: 4.5 * 3.2}
- id: ru-calculator-07
  difficulty: hard
  user: >-
    Взял полтора кило черешни по 480 рублей за килограмм и 300 граммов сыра по 1200 за килограмм. Сколько рублей
    сдачи мне положено с двух тысяч?
  arguments: {expression: 2000 - 1.5 * 480 - 0.3 * 1200}
- id: ru-calculator-08
  difficulty: hard
  user: >-
    Снимаем дачу на три ночи по 7400 за ночь, плюс 2400 за уборку, один раз. Едем впятером… хотя нет, Оля тоже
    с нами, так что нас на одного больше. По сколько рублей скидываться, если поровну?
  arguments: {expression: (3 * 7400 + 2400) / 6}
- id: ru-calculator-09
  difficulty: hard
  user: >-
    Чайник стоил 3600 рублей. Перед распродажей цену подняли на четверть, а потом от новой цены скинули 30%.
    На сколько рублей он в итоге дешевле, чем был в самом начале?
  arguments: {expression: 3600 - 3600 * 1.25 * 0.7}
