- id: en-save-note-01
  difficulty: easy
  draw:
    verb: [buy, pick up, order]
    a: &shopping [rice, light bulbs, stamps, coffee, bin bags, apples, toothpaste, olive oil]
    b: *shopping
  user: |
    [Add|Make|Create] a note: "<verb> <a> and <b>"
    Save this note: "<verb> <a> and <b>"
    Please save a note saying "<verb> <a> and <b>".
  arguments: {text: <verb> <a> and <b>}
- id: en-save-note-02
  difficulty: easy
  tools: [calculator, convert_units, set_timer, save_note]
  draw:
    n: 4..48
    text: [my locker is number <n>, the meeting is in room <n>, the bus leaves from bay <n>, our seats are in row <n>,
           I stopped reading on page <n>]
  user: |
    [Write|Note] down "<text>", please.
    Could you jot down "<text>"?
    Take down "<text>" so I have it later.
  arguments: {text: <text>}
- id: en-save-note-03
  difficulty: medium
  draw:
    note: |
      title | text
      Weekend plans | visit the flea market
      Reading list | the new book on whales
      House jobs | repaint the garden fence
      Packing list | charger and rain jacket
      Dinner ideas | mushroom risotto with peas
      Work tasks | send the slides to finance
      Garden jobs | move the roses in March
  user: |
    Create a note with the title "<note.title>" and the text "<note.text>".
    Save "<note.text>" in a note called "<note.title>".
    I want a new note, titled "<note.title>", reading "<note.text>".
  arguments: {text: <note.text>, title: <note.title>}
- id: en-save-note-04
  difficulty: medium
  draw:
    city: cities
    text: [look up the time in <city> before calling, search for hotels in <city> tonight,
           see if it is raining in <city> before leaving, get the forecast for <city> on Friday]
  user: |
    So that it doesn't slip my mind, put "<text>" in my notes.
    I'll forget otherwise, so add "<text>" to my notes.
    Store "<text>" among my notes, I'll deal with it later.
  arguments: {text: <text>}
- id: en-save-note-05
  difficulty: hard
  draw:
    what: [haircut, piano lesson, car service, eye test, yoga class]
    day: |
      old | new
      Monday | Tuesday
      Wednesday | Thursday
      Thursday | Friday
      Friday | Saturday
    hour: [2, 3, 4, 10, 11]
    old: &titles [Errands, Diary, Personal, Schedule, Bookings, Reminders]
    new: *titles
  user: |
    Save "<what> on <day.old> at <hour>" under the title "<old>". Oh, it's been pushed back one day, same hour, so fix only the weekday. And use "<new>" as the title.
    Make a note titled "<old>" saying "<what> on <day.old> at <hour>". Wait, it's now a day later, so alter the weekday and nothing else. Also, title it "<new>" instead.
    Write down "<what> on <day.old> at <hour>", title "<old>". Actually, they rebooked it for the following day at the same time; swap just the day's name. The title should be "<new>".
  arguments: {text: <what> on <day.new> at <hour>, title: <new>}
- id: en-save-note-06
  difficulty: medium
  draw:
    a: 12..48
    b: 3..9
    text: ["convert <a> kg to pounds, then divide by <b>", "change <a> euros to yen, then add <b>",
           "multiply <a> by <b>, then take the square root"]
    title: [Revision, Quiz, Exercises, Practice, Maths]
  user: |
    Save a note made of "<text>" and "<title>". Use the short one as its title and the long one as its text. No need to work it out.
    Here are two pieces for a note, "<title>" and "<text>". The longer is the body, the other the title. Don't calculate anything.
    Put "<text>" and "<title>" into one note, with the single word as the title and the rest as the body. Leave it unsolved.
  arguments: {text: <text>, title: <title>}

- id: ru-save-note-01
  difficulty: easy
  draw:
    text: [забрать посылку на почте, оплатить домашний интернет, записаться к стоматологу, полить цветы на балконе,
           вернуть книги в библиотеку, продлить страховку, отнести куртку в химчистку]
  user: |
    [Добавь|Внеси] в заметки «<text>».
    Сохрани заметку «<text>».
    Сделай заметку: «<text>».
  arguments: {text: <text>}
- id: ru-save-note-02
  difficulty: medium
  draw:
    note: |
      title | text
      Поход | проверить палатку и фонарик
      Ремонт | купить грунтовку и валик
      Школа | сдать деньги на экскурсию
      Машина | поменять масло и фильтр
      Отпуск | распечатать билеты и бронь
      Работа | отправить отчёт до пятницы
  user: |
    Сохрани заметку: заголовок «<note.title>», текст «<note.text>».
    Запиши «<note.text>» в заметку под названием «<note.title>».
    Нужна новая заметка «<note.text>», озаглавь её «<note.title>».
  arguments: {text: <note.text>, title: <note.title>}
- id: ru-save-note-03
  difficulty: medium
  draw: {who: [Наташе, Андрею, маме, Косте, Марине], n: 2500..9500 by 500, money: [рублей, тенге]}
  user: |
    Пометь где-нибудь «перевести <who> <n> <money>», чтобы не вылетело из головы.
    Боюсь забыть, так что зафиксируй: «перевести <who> <n> <money>».
    Оставь мне запись на память: «перевести <who> <n> <money>».
  arguments: {text: перевести <who> <n> <money>}
- id: ru-save-note-04
  difficulty: medium
  draw:
    what: [рис варить, пирог печь, курицу тушить, тесто выдерживать, чечевицу варить]
    old: 25..50 by 5
    new: 25..50 by 5
    first: [Время, Отсчёт, Будильник]
    title: [Кухня, Готовка, Ужин, Кулинария]
  user: |
    Запиши заметку «<what> <old> минут», заголовок «<first>». Нет, стой: поменяй число на <new>, а назови её «<title>».
    Сделай заметку под названием «<first>» с текстом «<what> <old> минут». Ой, там должно быть <new>, а не <old>, и заголовок лучше «<title>».
    Добавь в заметки «<what> <old> минут» и озаглавь «<first>». Впрочем, число замени на <new>, а заголовок — на «<title>».
  arguments: {text: <what> <new> минут, title: <title>}
