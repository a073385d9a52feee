- id: en-set-timer-01
  difficulty: easy
  user: Set a timer for 45 seconds.
  arguments: {seconds: 45}
- id: en-set-timer-02
  difficulty: easy
  tools: [calculator, convert_units, set_timer, save_note]
  user: Five-minute timer, please.
  arguments: {seconds: 300}
- id: en-set-timer-03
  difficulty: medium
  user: Start a 12 minute countdown with the label "pasta".
  arguments: {seconds: 720, label: pasta}
- id: en-set-timer-04
  difficulty: medium
  user: Ping me in an hour and a quarter.
  arguments: {seconds: 4500}
- id: en-set-timer-05
  difficulty: hard
  without: [calculator]
  user: >-
    The roast needs 1 hour 50 minutes in all and it's been in for 35. Set a timer to go off ten minutes before
    it's done, and label it "gravy".
  arguments: {seconds: 3900, label: gravy}
- id: en-set-timer-06
  difficulty: hard
  without: [calculator]
  user: It's exactly 2:47 pm and my call is at 4:05, sorry, 4:15. Start a countdown that ends when the call begins.
  arguments: {seconds: 5280}

- id: ru-set-timer-01
  difficulty: easy
  user: Засеки 90 секунд.
  arguments: {seconds: 90}
- id: ru-set-timer-02
  difficulty: medium
  user: Поставь таймер на полчаса и назови его «стирка».
  arguments: {seconds: 1800, label: стирка}
- id: ru-set-timer-03
  difficulty: medium
  user: Варю яйца, дай сигнал через семь с половиной минут.
  arguments: {seconds: 450}
- id: ru-set-timer-04
  difficulty: hard
  without: [calculator]
  user: Сейчас ровно без двадцати шесть вечера, а выходить мне в четверть восьмого. Заведи таймер до выхода.
  arguments: {seconds: 5700}
