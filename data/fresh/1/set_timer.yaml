- id: en-set-timer-01
  difficulty: easy
  draw: {n: [10, 15, 20, 25, 30, 35, 40, 50, 55, 75]}
  user: |
    Start a timer for <n> seconds.
    [Please set|Set me] a timer for <n> seconds.
    Set a <n>-second timer.
  arguments: {seconds: <n>}
- id: en-set-timer-02
  difficulty: easy
  tools: [calculator, convert_units, set_timer, save_note]
  draw: {n: [2, 3, 4, 6, 7, 10, 15, 20]}
  user: |
    Timer for <words(n)> minutes[, thanks|, please|].
    I need a <words(n)>-minute timer.
    <cap(words(n))> minutes on the timer, please.
  arguments: {seconds: <n * 60>}
- id: en-set-timer-03
  difficulty: medium
  draw: {n: [6, 7, 9, 13, 14, 15, 16, 25], label: dishes}
  user: |
    Set a countdown of <n> minutes and label it "<label>".
    Begin a <n> minute timer labelled "<label>".
    I want a timer for <n> minutes, with "<label>" as its label.
  arguments: {seconds: <n * 60>, label: <label>}
- id: en-set-timer-04
  difficulty: medium
  draw:
    wait: |
      text | minutes
      an hour and a half | 90
      three quarters of an hour | 45
      two and a half hours | 150
      two hours and a quarter | 135
      an hour and ten minutes | 70
      an hour and twenty minutes | 80
  user: |
    [Buzz|Alert] me in <wait.text>.
    Give me a nudge in <wait.text>.
    Let me know when <wait.text> is up.
  arguments: {seconds: <wait.minutes * 60>}
- id: en-set-timer-05
  difficulty: hard
  without: [calculator]
  draw:
    minutes: 20..45 by 5
    gone: 15..40 by 5
    early: [5, 15, 20]
    dish: [casserole, chicken, ham, brisket]
    label: [salad, sauce, rolls, greens, table]
  where: [minutes - gone - early != 5]
  user: |
    The <dish> takes 1 hour <minutes> minutes altogether, and <gone> minutes have passed. I want a timer labelled "<label>" that rings <words(early)> minutes before the end.
    I put the <dish> in <gone> minutes ago, and its total cooking time is 1 hour <minutes> minutes. Start a timer with the label "<label>" for <words(early)> minutes before it's ready.
    Of the 1 hour <minutes> minutes that the <dish> needs, <gone> minutes are behind us. Set a timer that ends <words(early)> minutes ahead of it, and call it "<label>".
  arguments: {seconds: <(60 + minutes - gone - early) * 60>, label: <label>}
- id: en-set-timer-06
  difficulty: hard
  without: [calculator]
  draw:
    hour: 1..4
    minute: 31..58
    wrong: 5..25 by 5
    right: 5..25 by 5
    now: = hour * 60 + minute
    later: = hour * 60 + 120
    event: [train, lesson, interview, meeting]
  where: [later + right - now != 88]
  user: |
    The time is <clock(now)> pm on the dot. My <event> is at <clock(later + wrong)>, no, <clock(later + right)>. Set a timer that runs out right then.
    My <event> is at <clock(later + wrong)> pm, I mean <clock(later + right)>, and right now it's precisely <clock(now)> pm. Count down to it.
    It's <clock(now)> pm sharp. Start a timer for the time left until my <event> at <clock(later + wrong)>. Correction: it's at <clock(later + right)>.
  arguments: {seconds: <(later + right - now) * 60>}

- id: ru-set-timer-01
  difficulty: easy
  draw: {n: [15, 20, 25, 30, 40, 45, 50, 75, 80]}
  user: |
    [Отсчитай|Засеки мне] <n> секунд.
    [Запусти|Включи] таймер на <n> секунд.
    Таймер на <n> секунд, пожалуйста.
  arguments: {seconds: <n>}
- id: ru-set-timer-02
  difficulty: medium
  draw:
    wait: |
      text | minutes
      час | 60
      полтора часа | 90
      четверть часа | 15
      два часа | 120
      двадцать минут | 20
    label: [пирог, уборка, тесто, перерыв, бульон, зарядка]
  user: |
    Заведи таймер на <wait.text> с названием «<label>».
    Нужен таймер на <wait.text>, подпиши его «<label>».
    Запусти таймер под названием «<label>» на <wait.text>.
  arguments: {seconds: <wait.minutes * 60>, label: <label>}
- id: ru-set-timer-03
  difficulty: medium
  draw: {n: [5, 6, 8, 9, 10, 12], doing: [Завариваю чай, Варю пельмени, Поставила макароны, Грею ужин]}
  user: |
    <doing>, позови меня через <ru_words(n)> с половиной минут.
    <doing>. Просигналь, когда пройдёт <ru_words(n)> с половиной минут.
    <doing>, пусть через <ru_words(n)> с половиной минут прозвенит.
  arguments: {seconds: <n * 60 + 30>}
- id: ru-set-timer-04
  difficulty: hard
  without: [calculator]
  draw:
    to: |
      text | minutes
      без десяти | 10
      без четверти | 15
      без пяти | 5
      без двадцати | 20
    hour: |
      now | later
      семь | девятого
      восемь | десятого
      девять | одиннадцатого
    past: |
      text | minutes
      в десять минут | 10
      в двадцать минут | 20
      в половине | 30
  where: [to.minutes + past.minutes != 35]
  user: |
    На часах ровно <to.text> <hour.now> вечера, а поезд <past.text> <hour.later>. Поставь таймер до отправления.
    Фильм начнётся <past.text> <hour.later>, сейчас ровно <to.text> <hour.now> вечера. Запусти обратный отсчёт до начала.
    Время — <to.text> <hour.now> вечера, минута в минуту. Созвон <past.text> <hour.later>. Включи таймер, чтобы сработал как раз к нему.
  arguments: {seconds: <(to.minutes + 60 + past.minutes) * 60>}
