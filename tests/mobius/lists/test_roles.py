"""Which columns are read as what, in layouts of many services and languages."""

from pathlib import Path

import pandas as pd
import pytest

from db.errors import MobiusError
from mobius.lists.members.member_list import Hints, member_list
from mobius.lists.members.sources import ListFile, list_in_file

CELLS = {
    "handle": ["zorblat", "tov_rik", "marrowfen77", "quenby.b", "okapi9", "wendlecrane"],
    "Handle": ["Zorblat", "Tovrik", "Marrowfen", "QuenbyB", "Okapi", "WendleCrane"],
    "full": ["Zora Blatwick", "Tovi Rikkanen", "Marla Rowfen", "Quen Bysshe", "Oka Pirelle", "Wendle Crane"],
    "given": ["Zora", "Tovi", "Marla", "Quen", "Oka", "Wendle"],
    "family": ["Blatwick", "Rikkanen", "Rowfen", "Bysshe", "Pirelle", "Crane"],
    "kanji": ["山里", "森浜", "川守", "石鳥", "竹波", "花岸"],
    "boss": ["Ivo Selk", "Ivo Selk", "Una Dray", "Una Dray", "Pia Holm", "Gus Orne"],
    "town": ["New Ashby", "Port Lorn", "East Fenn", "Old Wick", "Saint Orrin", "Lake Yarrow"],
    "number": ["101", "102", "103", "104", "105", "106"],
    "code": ["U0AB1", "U0AB2", "U0AC3", "U0AD4", "U0AE5", "U0AF6"],
    "token": ["k3x9qa", "p0w2zt", "m8c1rr", "d7v5ne", "b2j6us", "t4y0hg"],
    "date": [f"2024-01-0{day} 10:00:00" for day in range(1, 7)],
    "flag": ["true", "false"] * 3,
    "role": ["member"] * 5 + ["admin"],
    "rare": ["Boss", "", "", "", "", ""],
    "blank": [""] * 6,
}
CELLS["mail"] = [f"{name.lower().replace(' ', '.')}@mail.example" for name in CELLS["full"]]
CELLS["bossmail"] = [f"{name.lower().replace(' ', '.')}@mail.example" for name in CELLS["boss"]]
CELLS["joined"] = [name.replace(" ", "") for name in CELLS["full"]]
CELLS["when"] = [f"Jan {day}, 2024" for day in range(1, 7)]
CELLS["matrix"] = [f"@{handle}:chat.example" for handle in CELLS["handle"]]
CELLS["signed"] = [f'"{name}" <{mail}>' for name, mail in zip(CELLS["full"], CELLS["mail"], strict=True)]
CELLS["fedi"] = [f"{handle}@social.example" for handle in CELLS["handle"]]
CELLS["url"] = [f"https://github.com/{handle.replace('_', '').replace('.', '')}" for handle in CELLS["handle"]]

# Each column is `heading:cells`, followed by its role if it has one: i(d), u(sername), n(ame), e(mail).
LAYOUTS = [
    "First Name [Required]:given:n,Last Name [Required]:family:n,Email Address [Required]:mail:e,Password:token,"
    "Manager Email:bossmail,Last Sign In [READ ONLY]:date,Employee ID:number:i",
    "Display name:full:n,User principal name:mail:e,Department:town,Object Id:code:i,Last password change:date",
    "sAMAccountName:handle:u,givenName:given:n,sn:family:n,mail:mail:e,manager:boss,lastLogon:date",
    "Name:full:n,Username:handle:u,Email:mail:e,Group or project name:town,Role type:role,Last activity:date",
    "User id:code:i,User name:full:n,email:mail:e,User status:role,Added to org:date",
    "Name (Original Name):full:n,User Email:mail:e,Join Time:date,Guest:flag",
    "Student:full:n,ID:number:i,SIS User ID:code,SIS Login ID:handle:u,Section:town",
    "Account address:fedi:u,Show boosts:flag,Notify on new posts:flag",
    "Timestamp:date,Username:mail:e,What is your Discord username?:handle:u,Your name:full:n,Your team's name:town",
    "Email Address:mail:e,First Name:given:n,Last Name:family:n,Address:town,MEMBER_RATING:number,OPTIN_IP:number",
    "Order #:number,Attendee First Name:given:n,Attendee Last Name:family:n,Attendee Email:mail:e,Event Name:town",
    "id:number:i,login:handle:u,node_id:code,avatar_url:url,html_url:url,type:role,site_admin:flag",
    "user.id:number:i,user.username:handle:u,user.global_name:full:n,nick:rare,joined_at:date",
    "ID:number:i,user_login:handle:u,display_name:given:n,user_email:mail:e,user_pass:token",
    "id:number:i,name:handle:u,nick:rare",
    "id:number:i,nickname:rare,login:handle:u",
    "Name:full:n,Forum name:Handle:u",
    "Member No:number:i,Display name:Handle:u",
    "Name:full:n,GitHub:handle:u,Twitter:Handle:u,Emergency contact name:boss,Invited by:bossmail",
    "Full name:full:n,Profile URL:url:u,Company name:town",
    "Mitgliedsnummer:number:i,Name:family:n,Vorname:given:n,E-Mail-Adresse:mail:e,Benutzername:handle:u,Ort:town",
    "Nom:family:n,Prénom:given:n,Courriel:mail:e,Nom d'utilisateur:handle:u,Ville:town",
    "Nombre:given:n,Apellidos:family:n,Correo electrónico:mail:e,Nombre de usuario:handle:u",
    "Nome completo:full:n,Usuário:handle:u,Cidade:town",
    "Imię:given:n,Nazwisko:family:n,Nazwa użytkownika:handle:u",
    "Фамилия:family:n,Имя:given:n,Отчество:given,Логин:handle:u,Эл. почта:mail:e",
    "Adı:given:n,Soyadı:family:n,Kullanıcı adı:handle:u,E-posta:mail:e",
    "会員番号:number:i,氏名:kanji:n,ユーザー名:handle:u,メールアドレス:mail:e,会社名:town",
    "姓名:kanji:n,用户名:handle:u,邮箱地址:mail:e",
    "Jina:full:n,Mji:town,Barua pepe:mail:e,Lakabu:handle:u",
    "a:town,b:given:n,c:family:n,d:mail:e,e:token",
    "p:joined:u,q:full:n",
    "Name:full:n,First name:given,Town:town",
    "User ID:handle:iu,Name:full:n",
    "Member:full:n,Joined:date",
    "First Name:given:n,Last Name:family:n,Account Name:town,Login:when,Contact ID:code:i",
    "name:matrix:u,displayname:full:n,is_guest:flag",
    "Author:signed:ne,Posts:number",
    "Contact:mail:e,Joined:date",
    "username:blank:u,name:full:n,external_id:blank,external_email:blank",
]


def table(layout):
    columns = [[*column.split(":"), ""][:3] for column in layout.split(",")]
    roles = {role: {title for title, _, marks in columns if role in marks} for role in "iune"}
    return pd.DataFrame({title: CELLS[cells] for title, cells, _ in columns}), roles


def members(frame, **columns):
    return member_list(frame, "forum", "forum.csv", Hints("--{}", columns))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_column_gets_its_role(layout):
    frame, expected = table(layout)
    found = members(frame)
    roles = {field[0]: set(found.roles.columns(field)) for field in ("username", "name", "email")}
    assert roles | {"i": {found.id_column} - {None}} == expected


@pytest.mark.parametrize(
    ("layout", "named"),
    [
        ("Nom:family,Prénom:given", {}),
        ("Name:full,First name:given", {}),
        ("Last name:family,First name:given", {"name": ["Last name", "First name"]}),
        ("Author:signed", {}),
        ("x:given,y:family", {"name": ["x", "y"]}),
    ],
)
def test_given_and_family_columns_make_one_name(layout, named):
    assert sorted(members(table(layout)[0], **named).shown["name"]) == sorted(CELLS["full"])


def test_an_exact_heading_wins():
    frame, _ = table("Source user name:full,Source username:handle")
    assert members(frame, username=["Source username"]).roles.username == ["Source username"]
    assert members(frame, username=["source user name"]).roles.username == ["Source user name"]


def test_a_role_can_be_switched_off():
    assert members(table("login:handle,name:full,email:mail")[0], name=[""]).fields == ["username", "email"]


def test_a_cell_may_hold_several_addresses():
    frame = pd.DataFrame({"email": ["z@a.example; Zora <zb@b.example>", "t@a.example"]})
    assert sorted(members(frame).values["value"]) == ["t@a.example", "z@a.example", "zb@b.example"]


def test_rows_that_repeat_an_account_are_one_member_but_namesakes_are_not():
    rows = {"username": ["zorblat", "zorblat", "N/A", "N/A", "", ""], "name": ["Z"] * 2 + [""] * 2 + ["Oka P"] * 2}
    assert members(pd.DataFrame(rows | {"group": list("ababab")})).count == 5


def test_the_id_of_a_membership_is_not_the_id_of_a_member():
    frame = pd.DataFrame({"id": [1, 2, 3], "user_id": [7, 7, 8], "login": ["zorblat", "zorblat", "tovrik"]})
    assert (members(frame).id_column, members(frame).count) == ("user_id", 2)


def test_the_id_of_an_order_is_not_the_id_of_a_member():
    frame = pd.DataFrame({"Order ID": [1, 2, 3], "Email": ["z@a.example", "z@a.example", "t@a.example"]})
    assert members(frame).count == 2


def test_a_column_that_few_fill_is_still_used():
    frame = pd.DataFrame({"login": [f"zorblat{k}" for k in range(5000)], "email": ""})
    frame.loc[1, "email"] = "z@a.example"
    assert members(frame).fields == ["username", "email"]


def test_ids_that_disagree_are_not_guessed():
    frame = pd.DataFrame({"user id": [1, 1, 2], "member id": [1, 2, 2], "login": ["zorblat", "tovrik", "okapi9"]})
    with pytest.raises(MobiusError, match=r"'user id', 'member id'\. Name one with --id"):
        members(frame)


def test_a_file_without_a_header_loses_no_row_or_is_refused():
    file = ListFile("list", Path("list.csv"), Hints("--{}"))
    table("a:full,b:mail")[0].to_csv("list.csv", index=False, header=False)
    assert sorted(list_in_file(file).shown["name"]) == sorted(CELLS["full"])
    table("a:full,b:handle")[0].to_csv("list.csv", index=False, header=False)
    with pytest.raises(MobiusError, match="add a header row"):
        list_in_file(file)
