-- The source of the copy, on MariaDB.
CREATE DATABASE lab;
USE lab;
CREATE TABLE parents (id INT AUTO_INCREMENT PRIMARY KEY, size ENUM('small', 'large') NOT NULL, UNIQUE (size));
CREATE TABLE children (
    id INT UNSIGNED PRIMARY KEY, parent INT, price DECIMAL(6, 2), FOREIGN KEY (parent) REFERENCES parents (id) ON DELETE CASCADE
);
CREATE TABLE keyless (id INT);
INSERT INTO parents (size) VALUES ('small'), ('large');
INSERT INTO children VALUES (10, 1, 1.25), (20, 2, NULL);
