import Control.Exception
import Data.List (foldl')

data Tree = Leaf | Node Tree !Int Tree

insert :: Tree -> Int -> Tree
insert Leaf x = Node Leaf x Leaf
insert (Node l y r) x
  | x < y = Node (insert l x) y r
  | otherwise = Node l y (insert r x)

mean :: Tree -> Double -> Float -> (Double, Float)
mean Leaf total count = (total, count)
mean (Node l x r) total count = case mean l (total + fromIntegral x) (count + 1) of (t, c) -> mean r t c

main :: IO ()
main = do
  print (mean (foldl' insert Leaf [x * 7919 `mod` 10007 | x <- [1 .. 10007]]) 0 0)
  try (evaluate (1 `div` length [])) >>= \r -> print (r :: Either ArithException Int)
