# Where the value takes arithmetic the calculator is withheld, since calling it first would be just as right.
- id: en-convert-units-01
  difficulty: easy
  user: Convert 26 miles to kilometers.
  arguments: {value: 26, from_unit: miles, to_unit: kilometers}
- id: en-convert-units-02
  difficulty: easy
  tools: [calculator, convert_units, set_timer, save_note]
  user: 68 kg in pounds?
  arguments: {value: 68, from_unit: kilograms, to_unit: pounds}
- id: en-convert-units-03
  difficulty: easy
  user: The recipe says 425 degrees Fahrenheit. What is that in Celsius?
  arguments: {value: 425, from_unit: fahrenheit, to_unit: celsius}
- id: en-convert-units-04
  difficulty: medium
  user: How many acres are there in 7.5 hectares?
  arguments: {value: 7.5, from_unit: hectares, to_unit: acres}
- id: en-convert-units-05
  difficulty: medium
  user: My cousin in Winnipeg says it was minus 31 Celsius there last night. What's that in Fahrenheit?
  arguments: {value: -31, from_unit: celsius, to_unit: fahrenheit}
- id: en-convert-units-06
  difficulty: medium
  user: I need a drill bit of three eighths of an inch, but mine are marked in millimeters. Convert it for me.
  arguments: {value: 0.375, from_unit: inches, to_unit: millimeters}
- id: en-convert-units-07
  difficulty: hard
  without: [calculator]
  user: I'm 5 foot 9, well, 6 foot 3 on the stilts, and it's the stilts height the circus wants. In centimeters?
  arguments: {value: 75, from_unit: inches, to_unit: centimeters}
  accept:
    - {value: 6.25, from_unit: feet}
- id: en-convert-units-08
  difficulty: hard
  without: [calculator]
  user: I ran twelve and a half laps of a 400-meter track, then two more to cool down. How far is all that in miles?
  arguments: {value: 5800, from_unit: meters, to_unit: miles}
  accept:
    - {value: 5.8, from_unit: kilometers}

- id: ru-convert-units-01
  difficulty: easy
  user: Диагональ 55 дюймов — это сколько в сантиметрах?
  arguments: {value: 55, from_unit: inches, to_unit: centimeters}
- id: ru-convert-units-02
  difficulty: easy
  tools: [calculator, convert_units, set_timer, save_note]
  user: Переведи 340 километров в мили.
  arguments: {value: 340, from_unit: kilometers, to_unit: miles}
- id: ru-convert-units-03
  difficulty: medium
  user: Врач-американец спрашивает, какая у меня температура по Фаренгейту, а на градуснике 38,4 по Цельсию. Пересчитай.
  arguments: {value: 38.4, from_unit: celsius, to_unit: fahrenheit}
- id: ru-convert-units-04
  difficulty: medium
  user: Пилот объявил, что летим на высоте тридцать шесть тысяч футов. А в метрах?
  arguments: {value: 36000, from_unit: feet, to_unit: meters}
- id: ru-convert-units-05
  difficulty: hard
  without: [calculator]
  user: >-
    Заказал из Англии две гири по 35 фунтов каждая, отдал за них 120 фунтов. Сколько они вместе весят
    в килограммах?
  arguments: {value: 70, from_unit: pounds, to_unit: kilograms}
